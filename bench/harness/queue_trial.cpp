#include "bench/harness/queue_trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <cstdlib>
#include <latch>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#include "bench/harness/busy_work.hpp"
#include "bench/harness/contenders.hpp"
#include "bench/harness/measures.hpp"
#include "bench/harness/placement.hpp"

namespace heddle::bench {
namespace {

[[noreturn]] void fail_trial(const std::string& run_name, const std::string& fault) {
  fmt::print(stderr, "heddle-bench: in {}, the queue {}\n", run_name, fault);
  std::_Exit(1);
}

// A thread that is stuck inside the queue can never be joined.
std::jthread watch_for_hang(const std::string& run_name, wall_clock::duration length) {
  return std::jthread([run_name, length](const std::stop_token& ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, ended, length + std::chrono::seconds(30),
                                           [] { return false; });
    if (!ended.stop_requested()) fail_trial(run_name, "has not returned from a call in 30 s");
  });
}

class queue_trial {
 public:
  queue_trial(const load& what, queue_maker make)
      : what_(what),
        threads_(what.producers + (what.kind == job::queue_stream ? what.workers : 0)),
        // Each thread may hold a batch that is partly used.
        batches_(std::bit_ceil(std::max<std::uint64_t>(64, std::uint64_t{2} * threads_))),
        queue_(make(batches_ * trial_part::batch)),
        moved_(threads_) {
    signals_.free_batches = static_cast<std::int64_t>(batches_);
  }

  // Returns the seconds for which the threads ran. Their starts and ends are outside it.
  double run_for(wall_clock::duration length) {
    const std::int64_t delay_steps = what_.task_ns > 0 ? busy_steps(what_.task_ns) : 0;
    std::latch all_made(1);
    std::latch all_awake(threads_);
    std::atomic<bool> begun{false};
    const auto take_part = [&](int index) {
      pin(index);
      all_made.wait();
      all_awake.count_down();
      for (unsigned looks = 1; !begun.load(std::memory_order_relaxed); ++looks) back_off(looks);
      moved_[index] = play(index, delay_steps);
    };

    std::vector<std::jthread> team;
    try {
      for (int index = 0; index < threads_; ++index) team.emplace_back(take_part, index);
    } catch (...) {
      signals_.over = begun = true;
      all_made.count_down();
      throw;
    }
    all_made.count_down();
    all_awake.wait();
    const auto start = wall_clock::now();
    begun = true;
    std::this_thread::sleep_for(length);
    signals_.over = true;
    return 1e-6 * microseconds_between(start, wall_clock::now());
  }

  traffic total() const { return total_of(moved_); }

  // The slowest thread's pops, in percent of the fastest's.
  double evenness() const {
    const auto [least, most] =
        std::ranges::minmax(moved_, {}, [](const traffic& own) { return own.popped.count; });
    return 100 * static_cast<double>(least.popped.count) /
           static_cast<double>(std::max<std::uint64_t>(most.popped.count, 1));
  }

  void drain_and_check(const std::string& run_name) {
    traffic sum = total();
    sum.popped.add(queue_->drain(sum.pushed.count - std::min(sum.popped.count, sum.pushed.count)));
    require_balance(run_name, sum);
  }

 private:
  void pin([[maybe_unused]] int index) const {
#ifdef __linux__
    if (const auto cpus = allowed_cpus(); threads_ <= std::ssize(cpus)) pin_to(cpus[index]);
#endif
  }

  traffic play(int index, std::int64_t delay_steps) {
    const trial_part part{
        &signals_, static_cast<std::uint64_t>(index), static_cast<std::uint64_t>(threads_),
        static_cast<std::int64_t>(batches_ * trial_part::batch / threads_), delay_steps};
    if (what_.kind == job::queue_mix) return queue_->mix(part);
    if (what_.kind != job::queue_stream) return queue_->alternate(part);
    return index < what_.producers ? queue_->produce(part) : queue_->consume(part);
  }

  trial_signals signals_;
  const load& what_;
  int threads_;
  std::size_t batches_;
  std::unique_ptr<measured_queue> queue_;
  std::vector<traffic> moved_;
};

}  // namespace

traffic total_of(const std::vector<traffic>& parts) {
  traffic sum;
  for (const auto& [pushed, popped] : parts) {
    sum.pushed.add(pushed);
    sum.popped.add(popped);
  }
  return sum;
}

void require_balance(const std::string& run_name, const traffic& total) {
  const auto& [in, out] = total;
  if (out.count < in.count) {
    fail_trial(run_name, fmt::format("lost {} of {} items", in.count - out.count, in.count));
  }
  if (out.count > in.count) fail_trial(run_name, "gave out more items than it was given");
  if (out.squares != in.squares) fail_trial(run_name, "gave out other items than it was given");
}

void back_off(unsigned failures) {
  // The thread that is waited for may need this CPU.
  if (failures % 256 == 0) return std::this_thread::yield();
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

bool take_batch(trial_signals& signals) {
  for (unsigned failures = 1; !signals.over.load(std::memory_order_relaxed); ++failures) {
    auto free = signals.free_batches.load(std::memory_order_relaxed);
    // Acquires the pops of the consumer that gave the batch back.
    if (free > 0 && signals.free_batches.compare_exchange_weak(free, free - 1)) return true;
    back_off(failures);
  }
  return false;
}

void delay_about(std::int64_t steps) {
  static thread_local std::minstd_rand random(
      std::hash<std::thread::id>{}(std::this_thread::get_id()));
  do_busy_work(steps / 2 + steps * static_cast<std::int64_t>(random() % 1024) / 1024);
}

trial_figures run_trial(const std::string& contender, const load& what, queue_maker make,
                        std::int64_t periods) {
  const auto run_name = what.name + '/' + contender;
  const std::chrono::nanoseconds length(periods * what.period_ns);
  const auto watchdog = watch_for_hang(run_name, length);
  queue_trial trial(what, make);
  const double seconds = trial.run_for(length);
  trial.drain_and_check(run_name);
  return {static_cast<double>(trial.total().popped.count) / seconds, trial.evenness()};
}

// An iteration is a span of time, so that a slow queue or a large machine takes no longer, and no
// thread ends the run with the queue to itself.
bool enter_queue_trials(const std::string& name, role side, queue_maker make) {
  return enter_contender(name, side, [name, make](const load& what) -> runner {
    if (!what.is_queue_trial()) return {};
    return [name, make, what](benchmark::State& state) {
      while (state.KeepRunningBatch(state.max_iterations)) {
        const auto found = run_trial(name, what, make, state.max_iterations);
        if (what.kind == job::queue_fairness) {
          state.counters[fairness.counter] = found.fairness_percent;
        } else {
          state.counters[item_rate.counter] = found.items_a_second;
        }
      }
    };
  });
}

}  // namespace heddle::bench
