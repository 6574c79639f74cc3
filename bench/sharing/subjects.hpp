// The backends, behind an interface that keeps every line of heddle in the instrumented library.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace heddle::bench {

class subject {
 public:
  virtual ~subject() = default;
  virtual void post(void (*body)(subject&, int), int argument) = 0;
  virtual void wait_idle() = 0;
};

std::vector<std::string> subject_names();

// With its workers started. `room` is the capacity of a backend that needs one.
std::unique_ptr<subject> make_subject(const std::string& backend, int workers, int room);

}  // namespace heddle::bench
