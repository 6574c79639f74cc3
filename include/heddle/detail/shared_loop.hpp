// One parallel loop over the offsets [0, count), which its caller runs and helpers may join.
//
// Each participant has a range, and takes small chunks from its front. One that has run out takes
// the back half of the largest range, so the split follows the cost of the iterations, whatever it
// is. At first the caller has everything. Having finished, it shuts the door and waits only for
// the helpers inside; one that starts later touches nothing but the door.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <heddle/detail/event.hpp>
#include <heddle/detail/pool_on.hpp>
#include <heddle/detail/spin_lock.hpp>

namespace heddle::detail {

class shared_loop;

struct loop_helper {
  using internal_to_heddle = void;

  std::shared_ptr<shared_loop> loop;

  void operator()() const;
};

template <>
inline constexpr bool moves_as_bytes<loop_helper> = true;

class shared_loop : public std::enable_shared_from_this<shared_loop> {
  struct range {
    spin_lock lock;  // guards the writes
    std::atomic<std::uint64_t> begin{0};
    std::atomic<std::uint64_t> end{0};
    std::byte spacing[writer_spacing - 3 * sizeof(std::uint64_t)];

    // Without the lock, a guess.
    std::uint64_t size() const noexcept {
      const std::uint64_t last = end.load(std::memory_order_relaxed);
      return last - std::min(last, begin.load(std::memory_order_relaxed));
    }
  };

 public:
  // Consecutive chunks, for one thread.
  class stretch {
   public:
    stretch(shared_loop& loop, range& own) noexcept : loop_(loop), own_(own) {}

    // Moves on to the next chunk, if there is one.
    bool advance() noexcept {
      if (chunks_++ % chunks_between_offers == 0) loop_.recruit();
      if (loop_.failed_.load(std::memory_order_relaxed)) return false;
      const std::lock_guard lock(own_.lock);
      const std::uint64_t left = own_.size();
      // Nobody can take over part of a chunk, so they start small and end small.
      size_ = std::min({size_ * 4, loop_.largest_chunk_, left / 4});
      begin = own_.begin.load(std::memory_order_relaxed);
      end = begin + (size_ = std::min(left, std::max<std::uint64_t>(size_, 1)));
      own_.begin.store(end, std::memory_order_relaxed);
      return left != 0;
    }

    std::uint64_t begin = 0;
    std::uint64_t end = 0;

   private:
    static constexpr std::uint64_t chunks_between_offers = 16;

    shared_loop& loop_;
    range& own_;
    std::uint64_t size_ = 0;
    std::uint64_t chunks_ = 0;
  };

  using body_type = void (*)(void* context, stretch& chunks);

  // Calls `body(stretch&)` on several threads, until all offsets are covered or one call throws.
  template <class Body>
  static void run(pool& host, std::uint64_t count, Body body) {
    if (count == 0) return;
    const body_type call = [](void* context, stretch& chunks) {
      (*static_cast<Body*>(context))(chunks);
    };
    std::make_shared<shared_loop>(host, count, call, &body)->lead();
  }

  shared_loop(pool& host, std::uint64_t count, body_type body, void* context)
      : host_(host),
        body_(body),
        context_(context),
        ranges_(std::min<std::uint64_t>(breadth_of(host), count)),
        largest_chunk_(largest_chunk_for(count / ranges_.size())),
        vacancies_(ranges_.size() - 1) {
    ranges_.front().end.store(count, std::memory_order_relaxed);
  }

  void help() noexcept {
    std::uint64_t door = door_.load(std::memory_order_relaxed);
    do {
      if ((door & shut) != 0) return;
    } while (
        !door_.compare_exchange_weak(door, door + entered + inside, std::memory_order_relaxed));
    take_part(ranges_[door / entered + 1]);
    // Acquire: from the other helpers' leaving, which the last one passes on.
    if (door_.fetch_sub(inside, std::memory_order_acq_rel) % entered == shut + inside) {
      all_left_.raise();
    }
  }

 private:
  // The fields of `door_`.
  static constexpr std::uint64_t shut = 1;
  static constexpr std::uint64_t inside = 2;
  static constexpr std::uint64_t entered = std::uint64_t{1} << 32;

  // The caller counts as one of the workers, since a pool usually has one for each CPU.
  static std::size_t breadth_of(const pool& host) noexcept {
    std::size_t workers = host.core_.load(std::memory_order_relaxed);
    if (const std::size_t max = host.max_.load(std::memory_order_relaxed); max > workers) {
      static const std::size_t cpus = os::usable_cpus();
      workers = std::max(workers, std::min(max, cpus));
    }
    return workers < 2 && seated_scope::find(&host) == nullptr ? 2
                                                               : std::max<std::size_t>(workers, 1);
  }

  // A chunk costs a locked instruction, which only shows in a short loop of cheap iterations.
  static std::uint64_t largest_chunk_for(std::uint64_t fair_share) noexcept {
    return std::min(fair_share / 16, std::clamp<std::uint64_t>(fair_share / 128, 64, 4096));
  }

  void lead() {
    take_part(ranges_.front());
    // Acquire: from the helpers that have left.
    if (door_.fetch_or(shut, std::memory_order_acquire) % entered != 0 &&
        !this_thread_spin.spin([this] { return all_left_.is_raised(); })) {
      all_left_.wait();
      this_thread_spin.woke();
    }
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

  void take_part(range& own) noexcept {
    while (!failed_.load(std::memory_order_relaxed) && (own.size() != 0 || steal(own))) {
      stretch chunks(*this, own);
      std::exception_ptr error = exception_of([&] { body_(context_, chunks); });
      if (error && !failed_.exchange(true, std::memory_order_relaxed)) error_ = std::move(error);
    }
  }

  // The locks cannot deadlock: only the holder of a range with work in it takes an empty one's.
  bool steal(range& own) noexcept {
    for (;;) {
      range* victim = &own;
      for (range& each : ranges_) {
        if (each.size() > victim->size()) victim = &each;
      }
      if (victim == &own) return false;
      const std::lock_guard victims_lock(victim->lock);
      const std::uint64_t left = victim->size();
      if (left == 0) continue;
      const std::uint64_t end = victim->end.load(std::memory_order_relaxed);
      const std::uint64_t middle = end - left + left / 2;
      const std::lock_guard own_lock(own.lock);
      own.begin.store(middle, std::memory_order_relaxed);
      own.end.store(end, std::memory_order_relaxed);
      victim->end.store(middle, std::memory_order_relaxed);
      return true;
    }
  }

  // Each participant brings up to two more. A pool with a backlog is asked again later, so that
  // helpers do not pile up in its queue.
  void recruit() noexcept {
    for (int offers = 0; offers < 2; ++offers) {
      std::size_t vacancies = vacancies_.load(std::memory_order_relaxed);
      if (vacancies == 0 || !could_start_helper()) return;
      while (
          !vacancies_.compare_exchange_weak(vacancies, vacancies - 1, std::memory_order_relaxed)) {
        if (vacancies == 0) return;
      }
      // If the pool refuses or fails, the loop does without this helper.
      static_cast<void>(exception_of([this] {
        task helper(loop_helper{shared_from_this()});
        if (!pool::try_push_quickly(host_, helper)) host_.try_admit(helper, at_once);
      }));
    }
  }

  bool could_start_helper() const noexcept {
    const auto [state, workers] = host_.word_.load();
    return state == run_state::running && host_.queue_size() < ranges_.size() &&
           (workers < host_.max_.load(std::memory_order_relaxed) || host_.has_room());
  }

  pool& host_;
  const body_type body_;
  void* const context_;
  std::vector<range> ranges_;
  const std::uint64_t largest_chunk_;
  std::atomic<std::size_t> vacancies_;
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;  // belongs to whoever set `failed_`, until all have left
  std::atomic<std::uint64_t> door_{0};
  event all_left_;
};

inline void loop_helper::operator()() const { loop->help(); }

}  // namespace heddle::detail
