// A long run on real threads, which take turns. No calls overlap, so each has one right answer, and
// overtaking is counted exactly. It reaches the sizes that a short history cannot.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <random>
#include <unordered_map>

#include <fmt/format.h>

#include "verify/tests/properties/queue_trial.hpp"
#include "verify/tests/races/parcels.hpp"

namespace heddle::verify {

class turns {
 public:
  // Enough to pass any bound that the kind declares.
  static std::size_t length_for(const queue_kind& kind) {
    std::size_t length = 4095;
    for (const std::size_t bound : {kind.terms.rank_error, kind.terms.delay}) {
      if (bound != unbounded) length = std::max(length, 4 * bound);
    }
    return std::min(length, kind.room.value_or(length));
  }

  turns(const queue_kind& kind, parcel_queue& queue) : kind_(kind), queue_(queue) {}

  // Fills and empties the queue three times, in ever longer bursts.
  complaint run() {
    together([this] { play(0); }, [this] { play(1); }, [this] { play(2); }, [this] { play(3); });
    return problem_;
  }

  std::size_t pushes() const { return parcels_.size(); }
  std::size_t worst_rank_error() const { return worst_rank_error_; }
  std::size_t worst_delay() const { return worst_delay_; }

 private:
  static constexpr std::size_t threads = 4;
  static constexpr std::size_t laps = 3;

  void play(std::size_t thread) {
    for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
      changed_.wait(lock, [&] { return turn_ == thread || is_over(); });
      if (is_over()) return;
      burst(thread);
      turn_ = random_() % threads;
    }
  }

  bool is_over() const { return lap_ == laps || problem_; }

  void burst(std::size_t thread) {
    const bool pushing = (random_() % 4 != 0) == filling_;
    const std::size_t longest = std::array<std::size_t, laps>{8, 256, length_}[lap_];
    for (std::size_t left = 1 + random_() % longest; left > 0 && !problem_; --left) {
      if (pushing && held_.size() == length_) break;
      if (!(pushing ? push(thread) : pop(thread))) break;
    }
    if (filling_ && held_.size() == length_) {
      filling_ = false;
    } else if (!filling_ && held_.empty()) {
      filling_ = true;
      ++lap_;
    }
  }

  bool push(std::size_t thread) {
    const int number = static_cast<int>(parcels_.size());
    int* const parcel = &parcels_.emplace_back().unused;
    if (!queue_.try_push(parcel)) return complain("a push failed");
    held_[parcel] = number;
    return model_.accepts({.value = number}, thread, kind_.order, length_, counting_);
  }

  bool pop(std::size_t thread) {
    const std::optional<int*> parcel = queue_.try_pop();
    if (!parcel) return !held_.empty() && complain("a pop failed");
    const auto found = held_.find(*parcel);
    if (found == held_.end()) return complain("a pop gave what is not in the queue");
    const auto [rank_error, delay] = model_.overtaking_by(found->second);
    worst_rank_error_ = std::max(worst_rank_error_, rank_error);
    worst_delay_ = std::max(worst_delay_, delay);
    if (rank_error > kind_.terms.rank_error) {
      return complain(
          fmt::format("a pop passed {} older elements, above the RANK_ERROR", rank_error));
    }
    if (delay > kind_.terms.delay) {
      return complain(fmt::format("{} later elements passed one, above the DELAY", delay));
    }
    const queue_event event{.call = queue_call::pop, .value = found->second};
    if (!model_.accepts(event, thread, kind_.order, length_, counting_)) {
      return complain(fmt::format("a pop passed {} older elements, against the ORDER", rank_error));
    }
    held_.erase(found);
    return true;
  }

  bool complain(std::string_view what) {
    problem_ = fmt::format("{}, with {} queued, after {} pushes", what, held_.size(), pushes());
    return false;
  }

  struct alignas(8) parcel {
    int unused = 0;
  };

  const queue_kind& kind_;
  parcel_queue& queue_;
  const std::size_t length_ = length_for(kind_);
  const queue_terms counting_{.rank_error = length_};  // a bound that only makes the model count
  std::mutex mutex_;                                   // guards all below
  std::condition_variable changed_;
  std::size_t turn_ = 0;
  std::size_t lap_ = 0;
  bool filling_ = true;
  std::minstd_rand random_;
  std::deque<parcel> parcels_;
  std::unordered_map<int*, int> held_;  // each one's number
  plain_queue model_;
  std::size_t worst_rank_error_ = 0;
  std::size_t worst_delay_ = 0;
  complaint problem_;
};

}  // namespace heddle::verify
