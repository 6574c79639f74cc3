// Most urgent first, ties in order of arrival: one list for each priority in use, under one mutex.
// An element's priority is its `urgency()`, or that of what it points to, or else 0.
#pragma once

#include <atomic>
#include <cstddef>
#include <iterator>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include <heddle/blocking_queue.hpp>
#include <heddle/detail/cpu.hpp>
#include <heddle/detail/scope_exit.hpp>
#include <heddle/priority.hpp>

namespace heddle {
namespace detail {

template <class T>
class priority_levels {
 public:
  using value_type = T;
  static constexpr queue_order order = queue_order::priority;
  static constexpr queue_progress progress = queue_progress::blocking;
  static constexpr bool preallocates = false;

  explicit priority_levels(std::size_t capacity) noexcept : capacity_(capacity) {}

  bool try_push(T&& value) {
    const priority urgency = urgency_of(value);
    const std::lock_guard lock(mutex_);
    if (closed_ || size() >= capacity_) return false;
    // Both allocations come before any change.
    if (spare_nodes_.empty()) spare_nodes_.emplace_back();
    level& target = level_for(urgency);
    target.splice(target.end(), spare_nodes_, spare_nodes_.begin());
    target.back().emplace(std::move(value));
    size_.store(size() + 1);
    return true;
  }

  std::optional<T> try_pop() noexcept {
    return take_oldest([this] { return std::prev(levels_.end()); });
  }

  std::optional<T> try_evict() noexcept {
    return take_oldest([this] { return levels_.begin(); });
  }

  std::size_t size() const noexcept { return size_.load(); }
  void close() noexcept { set_closed(true); }
  void reopen() noexcept { set_closed(false); }

 private:
  using level = std::list<std::optional<T>>;
  using level_map = std::map<priority, level>;

  static constexpr std::size_t most_spare_nodes = 1024;

  template <class Element>
  static priority urgency_of(const Element& element) noexcept {
    if constexpr (requires { priority{element.urgency()}; }) {
      return priority{element.urgency()};
    } else if constexpr (requires { priority{element->urgency()}; }) {
      return element ? priority{element->urgency()} : priority{};
    } else {
      return {};
    }
  }

  level& level_for(priority urgency) {
    if (!spare_level_ || levels_.contains(urgency)) return levels_[urgency];
    spare_level_.key() = urgency;
    return levels_.insert(std::move(spare_level_)).position->second;
  }

  template <class Choose>
  std::optional<T> take_oldest(Choose choose) noexcept {
    const std::lock_guard lock(mutex_);
    if (levels_.empty()) return std::nullopt;
    const auto chosen = choose();
    level& source = chosen->second;
    const scope_exit remove([&] {
      source.front().reset();
      spare_nodes_.splice(spare_nodes_.begin(), source, source.begin());
      if (spare_nodes_.size() > most_spare_nodes) spare_nodes_.pop_front();
      if (source.empty()) spare_level_ = levels_.extract(chosen);
      size_.store(size() - 1);
    });
    return std::move(source.front());
  }

  void set_closed(bool closed) noexcept {
    const std::lock_guard lock(mutex_);
    closed_ = closed;
  }

  alignas(writer_spacing) std::mutex mutex_;  // guards every write
  std::atomic<std::size_t> size_{0};          // atomic, so that idle threads poll without the lock
  bool closed_ = false;
  level_map levels_;  // none is empty
  level spare_nodes_;
  typename level_map::node_type spare_level_;
  const std::size_t capacity_;
};

}  // namespace detail

template <class T>
class priority_queue : public blocking_queue<detail::priority_levels, T> {
 public:
  using blocking_queue<detail::priority_levels, T>::blocking_queue;
};

}  // namespace heddle
