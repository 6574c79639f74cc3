// How one job's end sets off the next step of a chain, without the stack growing with the chain.
#pragma once

#include <utility>

namespace heddle::detail {

class job;

// Its calls come with no lock held.
class listener {
 public:
  // Runs no user code. Returns whether it is time to proceed.
  virtual bool source_done(job& /*source*/) noexcept { return true; }
  virtual void proceed() noexcept = 0;
  // The job, if any, that `proceed` may finish as the last thing that it does.
  virtual const job* product() const noexcept = 0;

 protected:
  virtual ~listener() = default;

 private:
  friend class relay;

  listener* next_ = nullptr;
};

// A loop that lets listeners proceed. One that finishes its product leaves the product's listener
// to the loop. Any other job that ends meanwhile gets a loop of its own, since the user's code may
// go on to wait for what that one sets off.
class relay {
 public:
  enum mode { direct, postponing };  // the second holds back every listener until its scope ends

  explicit relay(mode chosen) noexcept : mode_(chosen), outer_(std::exchange(innermost, this)) {}
  relay(const relay&) = delete;
  relay& operator=(const relay&) = delete;

  ~relay() {
    mode_ = direct;
    while (listener* next = first_) {
      first_ = std::exchange(next->next_, nullptr);
      expected_ = next->product();
      next->proceed();
    }
    innermost = outer_;
  }

  [[gnu::noinline]] static void tell(listener& next, job& source) noexcept {
    if (next.source_done(source)) pass(next, &source);
  }

  // `source` may be gone.
  static void pass(listener& next, const job* source = nullptr) noexcept {
    relay* const outer = innermost;
    if (outer != nullptr &&
        (outer->mode_ == postponing || (source != nullptr && source == outer->expected_))) {
      outer->append(next);
    } else {
      relay(direct).append(next);
    }
  }

 private:
  void append(listener& next) noexcept {
    (first_ != nullptr ? last_->next_ : first_) = &next;
    last_ = &next;
  }

  [[gnu::visibility("default")]] static inline constinit thread_local relay* innermost = nullptr;

  mode mode_;
  const job* expected_ = nullptr;
  listener* first_ = nullptr;
  listener* last_ = nullptr;
  relay* outer_;
};

}  // namespace heddle::detail
