// A timed run of threads on one queue. It is compiled once, against this interface; the loops in
// which a virtual call would show are behind it, in workloads/queue_loops.hpp.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "bench/harness/load.hpp"
#include "bench/results/role.hpp"

namespace heddle::bench {

// The items that went one way. A plain sum would miss errors that cancel, such as 2, 2 for 1, 3.
struct ledger {
  std::uint64_t count = 0;
  std::uint64_t squares = 0;

  void add(std::uint64_t item) {
    ++count;
    squares += item * item;
  }

  void add(const ledger& other) {
    count += other.count;
    squares += other.squares;
  }
};

struct traffic {
  ledger pushed;
  ledger popped;
};

traffic total_of(const std::vector<traffic>& parts);

// Unless the same items came out as went in, ends the process with status 1.
void require_balance(const std::string& run_name, const traffic& total);

// What the threads of a trial share.
struct trial_signals {
  alignas(128) std::atomic<bool> over{false};
  alignas(128) std::atomic<std::int64_t> free_batches{0};
};

// One thread's part in a trial.
struct trial_part {
  // Producers take room, and consumers give it back, for so many items at once.
  static constexpr std::uint64_t batch = 1024;

  trial_signals* signals;
  std::uint64_t index;
  std::uint64_t threads;
  std::int64_t share;        // Of the capacity.
  std::int64_t delay_steps;  // Of busy work after a call, on average.

  bool over() const { return signals->over.load(std::memory_order_relaxed); }

  // Never 0, which some queues reserve, and with the high bits clear, which others borrow.
  std::uint64_t item(std::uint64_t serial) const {
    return ((serial * threads + index) & ((1U << 29) - 1)) + 1;
  }
};

// After the given number of failed calls in a row.
void back_off(unsigned failures);

// False if the trial ended first.
bool take_batch(trial_signals& signals);

// Busy work of a random length, from half of `steps` to one and a half times it.
void delay_about(std::int64_t steps);

// Each but `drain` runs until the trial is over.
class measured_queue {
 public:
  virtual ~measured_queue() = default;

  virtual traffic produce(trial_part part) = 0;
  virtual traffic consume(trial_part part) = 0;
  virtual traffic alternate(trial_part part) = 0;
  virtual traffic mix(trial_part part) = 0;

  // Pops the items that should be left, and one more if it can.
  virtual ledger drain(std::uint64_t left) = 0;
};

using queue_maker = std::unique_ptr<measured_queue> (*)(std::size_t capacity);

struct trial_figures {
  double items_a_second;
  double fairness_percent;
};

// Lasts for so many of the load's periods. A queue that loses, repeats or changes an item, or
// hangs, ends the process with status 1.
trial_figures run_trial(const std::string& contender, const load& what, queue_maker make,
                        std::int64_t periods);

// Enters a contender for the `queues` set. Returns true, to initialise a constant.
bool enter_queue_trials(const std::string& name, role side, queue_maker make);

}  // namespace heddle::bench
