// A listener that proceeds as a task of a pool, or learns why it cannot.
#pragma once

#include <optional>
#include <stop_token>
#include <utility>

#include <heddle/detail/dependent.hpp>
#include <heddle/detail/job_entry.hpp>
#include <heddle/detail/pool_on.hpp>

namespace heddle::detail {

class passenger : public listener {
 protected:
  // True if `proceed` is called, perhaps before this returns. False if the task ran or was dropped
  // on this thread, under the pool's policy: the caller goes on by itself, so that a loop of these
  // does not grow the stack. After an exception, `proceed` is not called either.
  bool board(pool& host, priority urgency, dependent* on_behalf_of);

  std::optional<cancel_reason> dropped_;

 private:
  class ride;
};

// It is a job, so that whoever waits for the passenger can run or cancel it.
class passenger::ride final : public job, job_group, public in_blocks<ride> {
 public:
  // Marks the ride that this thread is submitting.
  struct boarding {
    explicit boarding(const ride& chosen) noexcept : submitted(&chosen) { innermost = this; }
    boarding(const boarding&) = delete;
    boarding& operator=(const boarding&) = delete;
    ~boarding() { innermost = outer; }

    const ride* submitted;
    boarding* outer = innermost;
    bool has_ended = false;
  };

  ride(pool& host, passenger& rider) noexcept
      : job(&host, this, std::stop_source(std::nostopstate)), rider_(rider) {}

  void run(const std::stop_token& /*pool_stop*/) override { end(); }
  void destroy_callable() noexcept override {}
  void destroy_result() noexcept override {}

 private:
  void member_ran(job& /*member*/, bool /*succeeded*/) noexcept override {}

  void member_dropped(job& /*member*/, cancel_reason reason) noexcept override {
    rider_.dropped_ = reason;
    end();
  }

  void end() noexcept {
    if (innermost == nullptr || innermost->submitted != this) return relay::pass(rider_);
    innermost->has_ended = true;
  }

  [[gnu::visibility("default")]] static inline constinit thread_local boarding* innermost = nullptr;

  passenger& rider_;
};

// Once the task is out, the passenger may be gone.
inline bool passenger::board(pool& host, priority urgency, dependent* on_behalf_of) {
  if (on_behalf_of != nullptr && on_behalf_of->is_cancelled()) {
    dropped_ = cancel_reason::cancelled;
    return false;
  }
  job_ref<ride> ticket(new ride(host, *this));
  const job_ref<> keeps_dependent =
      share_of(on_behalf_of != nullptr ? &on_behalf_of->self() : nullptr);
  ride::boarding attempt(*ticket);
  try {
    pool::post(host, small_task::of(job_entry(*ticket), urgency));
  } catch (...) {
    // A rejection handler may have passed the task on before it threw.
    ticket->cancel(cancel_reason::discarded);
    if (attempt.has_ended) throw;
  }
  // Not sooner: nobody may run a task whose submission can still fail.
  if (on_behalf_of != nullptr && !attempt.has_ended) {
    on_behalf_of->follow(std::move(ticket), dependent::condition::only_if_queued);
  }
  return !attempt.has_ended;
}

}  // namespace heddle::detail
