// A job is the state that a future and its queue entry share: the callable, and then the outcome.
//
//   queued --> held --> done       the entry's holder, or a waiter with a seat, claimed it
//     \--> cancelling --^ (held)   a canceller claimed it
//
// Only a task group's member ever goes back, by `revive`. Whoever claims a job owns the callable
// and must finish it. A canceller has no other hold on the pool, so while a job is `cancelling` the
// entry's holder waits, and that keeps the pool alive.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <stop_token>
#include <utility>

#include <heddle/detail/event.hpp>
#include <heddle/detail/listener.hpp>
#include <heddle/detail/pacer.hpp>
#include <heddle/detail/scope_exit.hpp>
#include <heddle/detail/seat.hpp>
#include <heddle/detail/spin.hpp>
#include <heddle/errors.hpp>

namespace heddle::detail {

class dependent;

[[noreturn]] void throw_cancelled(cancel_reason reason);  // in fates.hpp

// A job's view of its pool.
class job_owner {
 public:
  // The job is `cancelling`; this calls `hold`, and finishes it.
  virtual void finish_cancelling(job& claimed, cancel_reason reason) noexcept = 0;
  // The job is held, and its entry still queued.
  virtual void run_for_waiter(job& claimed, seat& place) noexcept = 0;

 protected:
  ~job_owner() = default;
};

// Hears of its members' ends, before they are done. `shutdown_now` does not hand them back.
class job_group {
 public:
  virtual void member_ran(job& member, bool succeeded) noexcept = 0;
  virtual void member_dropped(job& /*member*/, cancel_reason /*reason*/) noexcept {}

 protected:
  ~job_group() = default;
};

class job {
 public:
  // A job starts with one reference of each kind, and `share` adds more of the second.
  static constexpr std::uint32_t no_reference = 0;
  static constexpr std::uint32_t entry_reference = 32;
  static constexpr std::uint32_t future_reference = 64;

  job(const job&) = delete;
  job& operator=(const job&) = delete;

  // Calls the callable, keeps its result and destroys it. `pool_stop` is passed on to its token.
  virtual void run(const std::stop_token& pool_stop) = 0;
  virtual void destroy_callable() noexcept = 0;
  virtual void destroy_result() noexcept = 0;
  virtual dependent* as_dependent() noexcept { return nullptr; }

  // For the entry's holder. False if another thread has the job.
  bool claim() noexcept {
    if (claim_as(held)) return true;
    word_.fetch_or(entry_reached, std::memory_order_relaxed);
    if (claim_as(held)) return true;  // it was revived just in time
    // Acquire: from `hold`, so the canceller's use of the pool precedes the pool's end.
    // audit: the pool's mutex orders this too, but only for a holder that takes it afterwards
    for (straggler_backoff backoff; phase(word_.load(std::memory_order_acquire)) == cancelling;) {
      backoff.pause();
    }
    return false;
  }

  // audit: released for the wait in `claim`
  void hold() noexcept { word_.fetch_add(held - cancelling, std::memory_order_release); }

  // The finisher keeps no copy of the exception: its count is hidden from ThreadSanitizer.
  void finish(std::exception_ptr&& error, std::uint32_t reference) noexcept {
    const bool succeeded = !error;
    error_ = std::move(error);
    if (in_group_ && group_ != nullptr) group_->member_ran(*this, succeeded);
    publish(reference);
  }

  void finish_unrun(cancel_reason reason, std::uint32_t reference) noexcept {
    unrun_ = true;
    reason_ = reason;
    if (in_group_ && group_ != nullptr) group_->member_dropped(*this, reason);
    publish(reference);
  }

  // Ends as the other, which is done and has no result.
  void finish_as(job& failed, std::uint32_t reference) noexcept {
    if (failed.unrun_) return finish_unrun(failed.reason_, reference);
    finish(failed.take_error(), reference);
  }

  // For a thread that knows of a reference which cannot go meanwhile.
  void share() noexcept { word_.fetch_add(future_reference, std::memory_order_relaxed); }

  void release(std::uint32_t reference) noexcept {
    // Acquire: from another holder's release, here or in `publish`.
    if (references(word_.load(std::memory_order_acquire)) == reference ||
        references(word_.fetch_sub(reference, std::memory_order_acq_rel)) == reference) {
      delete this;
    }
  }

  // Acquire: from `publish`.
  bool is_done() const noexcept { return phase(word_.load(std::memory_order_acquire)) == done; }

  bool is_queued() const noexcept { return phase(word_.load(std::memory_order_relaxed)) == queued; }

  // If true, the caller must pass the job to its pool's `run_for_waiter`.
  bool claim_for_waiter() noexcept { return owner_ != nullptr && claim_as(held); }

  // Has the listener told when the job is done, unless it is done already: then this is false. The
  // caller keeps a reference until the listener has been told or `unlisten` succeeds.
  bool listen(listener& next) noexcept {
    if (is_done()) return false;
    listener_ = &next;
    // Both ways with `publish`: it acquires the listener, or this acquires the outcome.
    return phase(word_.fetch_or(listened, std::memory_order_acq_rel)) != done;
  }

  // False if it is too late.
  bool unlisten() noexcept {
    return !is_done() && phase(word_.fetch_and(~listened, std::memory_order_relaxed)) != done;
  }

  bool has_listener() const noexcept {
    const std::uint32_t word = word_.load(std::memory_order_relaxed);
    return (word & listened) != 0 && phase(word) != done;
  }

  // Runs the job here, if it is still queued and this thread has a seat in its pool.
  void help() noexcept {
    seat* place = seated_scope::find(owner_);
    if (place != nullptr && claim_as(held)) owner_->run_for_waiter(*this, *place);
  }

  bool wait_until(deadline limit) noexcept {
    if (is_done()) return true;
    if (has_passed(limit)) return is_done();
    this_thread_result_pacer.pause_if_chasing();
    if (this_thread_spin.spin([this] { return is_done(); }, limit)) return true;
    const scope_exit learn([] { this_thread_spin.woke(); });
    while (!is_done()) {
      const std::uint32_t seen = word_.fetch_or(slept_on, std::memory_order_relaxed) | slept_on;
      if (phase(seen) != done && !sleep_on(word_, seen, limit)) return is_done();
    }
    return true;
  }

  bool cancel(cancel_reason reason) noexcept {
    if (!claim_as(owner_ != nullptr ? cancelling : held)) {
      request_stop();
      return false;
    }
    if (owner_ != nullptr) {
      owner_->finish_cancelling(*this, reason);
    } else {
      destroy_callable();
      finish_unrun(reason, no_reference);
    }
    return true;
  }

  void request_stop() noexcept {
    if (!is_done()) stop_.request_stop();
  }

  // For the future, once the job is done.
  void take_outcome() {
    if (std::exchange(taken_, true)) throw std::logic_error("heddle: get was called twice");
    if (unrun_) throw_cancelled(reason_);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

  bool was_cancelled() const noexcept { return unrun_; }
  bool has_failed() const noexcept { return unrun_ || error_; }
  std::exception_ptr take_error() noexcept { return std::exchange(error_, nullptr); }
  bool in_group() const noexcept { return in_group_; }

  // Only before the submission returns, while no other thread can cancel the job.
  void leave_pool() noexcept { owner_ = nullptr; }

 protected:
  job(job_owner* owner, job_group* group, std::stop_source stop) noexcept
      : in_group_(group != nullptr), owner_(owner), group_(group), stop_(std::move(stop)) {}
  virtual ~job() = default;

  std::stop_source& stop_source() noexcept { return stop_; }
  const job_owner* owner() const noexcept { return owner_; }

  // For a member of a group, by the thread that holds it or is about to revive it.
  void change_group(job_group* group) noexcept { group_ = group; }

  // Whether the job is done while its entry is still in the queue, and the caller has the
  // only other reference. Acquire: from `publish` and `release`.
  bool keeps_slot() const noexcept {
    // audit: the caller writes to the job next, and another thread may have finished it
    return word_.load(std::memory_order_acquire) == (done | first_references);
  }

  // Makes such a job queued again, unless its entry has been reached meanwhile.
  bool revive() noexcept {
    unrun_ = false;
    std::uint32_t word = done | first_references;
    // Release: acquired in `claim_as`.
    return word_.compare_exchange_strong(word, queued | first_references, std::memory_order_release,
                                         std::memory_order_relaxed);
  }

 private:
  static constexpr std::uint32_t queued = 0;
  static constexpr std::uint32_t cancelling = 1;
  static constexpr std::uint32_t held = 2;
  static constexpr std::uint32_t done = 3;
  static constexpr std::uint32_t slept_on = 4;
  static constexpr std::uint32_t listened = 8;
  static constexpr std::uint32_t entry_reached = 16;
  static constexpr std::uint32_t first_references = entry_reference | future_reference;

  static std::uint32_t phase(std::uint32_t word) noexcept { return word & 3; }
  static std::uint32_t references(std::uint32_t word) noexcept {
    return word & ~(entry_reference - 1);
  }

  // Acquire: from `revive`. Any other callable came with the job, from its submitter.
  bool claim_as(std::uint32_t claimed) noexcept {
    std::uint32_t word = queued | first_references;
    while (!word_.compare_exchange_strong(word, word + claimed, std::memory_order_acquire,
                                          std::memory_order_relaxed)) {
      if (phase(word) != queued) return false;
    }
    return true;
  }

  // Becomes done and gives up a reference in one step, after which the job may be gone.
  void publish(std::uint32_t reference) noexcept {
    const void* address = &word_;
    // Acquire: from `listen`, and from `release` in case this is the last reference.
    const std::uint32_t before =
        word_.fetch_add(done - held - reference, std::memory_order_acq_rel);
    if (references(before) == reference) {
      delete this;
      return;
    }
    if ((before & slept_on) != 0) os::wake(address);
    if ((before & listened) != 0) [[unlikely]] {
      relay::tell(*listener_, *this);
    }
  }

  std::atomic<std::uint32_t> word_{queued | first_references};
  cancel_reason reason_ = cancel_reason::cancelled;
  bool unrun_ = false;
  bool taken_ = false;
  const bool in_group_;
  job_owner* owner_;  // alive while the job is queued or cancelling; null if no pool has the job
  union {             // nobody sees a member's future before it is ready
    job_group* group_;
    listener* listener_;
  };
  std::stop_source stop_;  // has no state unless the callable takes a token
  std::exception_ptr error_;
};

struct job_releaser {
  void operator()(job* state) const noexcept { state->release(job::future_reference); }
};

template <class Job = job>
using job_ref = std::unique_ptr<Job, job_releaser>;

template <class Job>
job_ref<Job> share_of(Job* state) noexcept {
  if (state != nullptr) state->share();
  return job_ref<Job>(state);
}

}  // namespace heddle::detail
