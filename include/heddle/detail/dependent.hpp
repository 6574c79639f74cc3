// A job that no queue holds, and that waits for other jobs, its sources: a continuation, a
// `when_all`, a coroutine. They form a tree, which a waiting worker and a canceller walk from the
// root while it collapses from the leaves. Both walks are loops, as the tree may be very deep.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <stop_token>
#include <utility>

#include <heddle/detail/intrusive_list.hpp>
#include <heddle/detail/job.hpp>
#include <heddle/detail/spin_lock.hpp>
#include <heddle/detail/typed_job.hpp>
#include <heddle/detail/wait_list.hpp>

namespace heddle::detail {

class assistant;

// An assistant's place in one dependent, and its wish to hear of that one's next change.
struct watch {
  assistant& owner;
  dependent& node;
  job_ref<> keeps_node;
  std::size_t next_source = 0;
  watch* next_on_node = nullptr;  // the node's lock
  watch* next_to_visit = nullptr;
  watch* next_changed = nullptr;  // the assistant's mutex
  watch* older = nullptr;
  watch* newer = nullptr;
};

// The caller of each function holds a reference to the job.
class dependent {
 public:
  virtual job& self() noexcept = 0;

  // Virtual, so that a program which composes nothing compiles neither.
  virtual void assist();
  virtual bool cancel_with_sources() noexcept;

  bool is_cancelled() const noexcept { return cancelled_.load(std::memory_order_relaxed); }

  // Makes that job the source, and cancels it if this one has been cancelled. With `only_if_queued`
  // a job that has started is passed over, since a later source may be in place by now.
  enum class condition { always, only_if_queued };
  void follow(job_ref<> source, condition when) noexcept;

 protected:
  ~dependent() = default;

  // Under the lock, and only until `seal`.
  virtual job* source_at(std::size_t index) const noexcept {
    return index == 0 ? source_.get() : nullptr;
  }

  // There are no sources from now on; this precedes the job's end, unless that is by cancellation.
  job_ref<> seal() noexcept {
    const std::lock_guard lock(lock_);
    sealed_ = true;
    announce_change();
    return std::move(source_);
  }

  static void cancel_tree(job_ref<> root) noexcept;

  job_ref<> source_;  // lock_, once another thread can see the job

 private:
  friend class assistant;

  void announce_change() noexcept;

  job_ref<> share_source(std::size_t index) const noexcept {
    return share_of(sealed_ ? nullptr : source_at(index));
  }

  spin_lock lock_;  // guards all below
  bool sealed_ = false;
  std::atomic<bool> cancelled_{false};
  watch* watches_ = nullptr;
  dependent* next_to_cancel_ = nullptr;  // belongs to whoever set `cancelled_`
};

template <class Result>
class dependent_job : public job_with_result<Result>, public dependent {
 public:
  using result_type = Result;

  void run(const std::stop_token& /*pool_stop*/) final {}
  void destroy_callable() noexcept override {}
  dependent* as_dependent() noexcept final { return this; }
  job& self() noexcept final { return *this; }

  template <class Call>
  void set_result(Call call) {
    this->result_.emplace(std::in_place, call);
  }

 protected:
  dependent_job() noexcept
      : job_with_result<Result>(nullptr, nullptr, std::stop_source(std::nostopstate)) {}
};

// A seated thread that waits for a dependent. It runs the queued jobs in that tree, also those that
// join it later, until the root has no more sources.
class assistant {
 public:
  explicit assistant(job& root) noexcept : root_(root) {}
  assistant(const assistant&) = delete;
  assistant& operator=(const assistant&) = delete;

  ~assistant() {
    while (watch* each = watches_.newest()) forget(*each);
  }

  void run() {
    for (approach(share_of(&root_)); !root_.is_done() && watches_.newest() != nullptr;) {
      if (to_visit_ != nullptr) {
        step(*to_visit_);
      } else {
        await_changes();
      }
    }
  }

  // Under the node's lock, which `forget` takes, so the assistant is still there.
  void note_change(watch& changed) noexcept {
    const std::lock_guard lock(mutex_);
    changed.next_changed = std::exchange(changed_, &changed);
    idle_.wake_all();
  }

 private:
  void approach(job_ref<> found) {
    if (found->is_done()) return;
    dependent* const node = found->as_dependent();
    if (node == nullptr) return found->help();
    watch& added = *new watch{*this, *node, std::move(found)};
    watches_.add(added);
    added.next_to_visit = std::exchange(to_visit_, &added);
  }

  void step(watch& place) {
    dependent& node = place.node;
    std::unique_lock lock(node.lock_);
    const std::size_t index = place.next_source++;
    // A cancelled job is done before its change is announced.
    const bool is_over = index == 0 && (node.sealed_ || place.keeps_node->is_done());
    if (index == 0 && !is_over) place.next_on_node = std::exchange(node.watches_, &place);
    job_ref<> source = is_over ? nullptr : node.share_source(index);
    lock.unlock();

    if (source) return approach(std::move(source));
    to_visit_ = place.next_to_visit;
    if (!is_over) return;
    if (place.keeps_node.get() != &root_) return forget(place);
    while (watch* each = watches_.newest()) forget(*each);
  }

  void await_changes() noexcept {
    std::unique_lock lock(mutex_);
    while (changed_ == nullptr) idle_.wait(lock);
    for (; changed_ != nullptr; changed_ = changed_->next_changed) {
      changed_->next_source = 0;
      changed_->next_to_visit = std::exchange(to_visit_, changed_);
    }
  }

  void forget(watch& place) noexcept {
    {
      const std::lock_guard lock(place.node.lock_);
      watch** link = &place.node.watches_;
      while (*link != nullptr && *link != &place) link = &(*link)->next_on_node;
      if (*link != nullptr) *link = place.next_on_node;
    }
    watches_.remove(place);
    delete &place;
  }

  job& root_;
  intrusive_list<watch> watches_;
  watch* to_visit_ = nullptr;

  std::mutex mutex_;  // guards both below
  watch* changed_ = nullptr;
  wait_list idle_;
};

inline void dependent::assist() {
  if (seated_scope::anywhere()) assistant(self()).run();
}

inline void dependent::announce_change() noexcept {
  while (watch* each = watches_) {
    watches_ = each->next_on_node;
    each->owner.note_change(*each);
  }
}

inline void dependent::follow(job_ref<> source, condition when) noexcept {
  std::unique_lock lock(lock_);
  if (when == condition::only_if_queued && !source->is_queued()) return;
  job_ref<> unwanted = share_of(is_cancelled() ? source.get() : nullptr);
  source_.swap(source);
  announce_change();
  lock.unlock();
  if (unwanted) cancel_tree(std::move(unwanted));
}

inline bool dependent::cancel_with_sources() noexcept {
  const bool was_queued = self().cancel(cancel_reason::cancelled);
  cancel_tree(share_of(&self()));
  return was_queued;
}

// Each job before its sources, so that the end of a source starts nothing.
inline void dependent::cancel_tree(job_ref<> root) noexcept {
  dependent* unvisited = nullptr;  // each with a reference
  const auto cancel = [&unvisited](job_ref<> target) {
    target->cancel(cancel_reason::cancelled);
    dependent* const node = target->as_dependent();
    if (node == nullptr) return;
    const std::lock_guard lock(node->lock_);
    node->announce_change();
    if (node->cancelled_.exchange(true, std::memory_order_relaxed)) return;
    node->next_to_cancel_ = std::exchange(unvisited, target.release()->as_dependent());
  };
  for (cancel(std::move(root)); unvisited != nullptr;) {
    dependent& node = *std::exchange(unvisited, unvisited->next_to_cancel_);
    const job_ref<> keeps_node(&node.self());
    for (std::size_t index = 0;; ++index) {
      std::unique_lock lock(node.lock_);
      job_ref<> source = node.share_source(index);
      lock.unlock();
      if (!source) break;
      cancel(std::move(source));
    }
  }
}

}  // namespace heddle::detail
