#include "stress/stress.hpp"

int main(int argc, char** argv) {
  return heddle::stress::run_tool(argc, argv, heddle::verify::make_subject);
}
