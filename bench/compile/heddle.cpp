#include <heddle/heddle.hpp>

int main() {
  heddle::executor<> pool;
  return pool.submit([] { return 0; }).get();
}
