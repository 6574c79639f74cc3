// Dependents form a tree, which a waiting worker and a canceller walk from the root while it
// collapses from the leaves. Both walks are loops, as the tree may be very deep.
#pragma once

#include <cstddef>
#include <mutex>
#include <utility>

#include <heddle/detail/dependent.hpp>
#include <heddle/detail/intrusive_list.hpp>
#include <heddle/detail/linkage.hpp>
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

HEDDLE_CORE void dependent::assist() {
  if (seated_scope::anywhere()) assistant(self()).run();
}

HEDDLE_CORE void dependent::tell_watches() noexcept {
  while (watch* each = watches_) {
    watches_ = each->next_on_node;
    each->owner.note_change(*each);
  }
}

HEDDLE_CORE void dependent::follow(job_ref<> source, condition when) noexcept {
  std::unique_lock lock(lock_);
  if (when == condition::only_if_queued && !source->is_queued()) return;
  job_ref<> unwanted = share_of(is_cancelled() ? source.get() : nullptr);
  source_.swap(source);
  announce_change();
  lock.unlock();
  if (unwanted) cancel_tree(std::move(unwanted));
}

HEDDLE_CORE bool dependent::cancel_with_sources() noexcept {
  const bool was_queued = self().cancel(cancel_reason::cancelled);
  cancel_tree(share_of(&self()));
  return was_queued;
}

// Each job before its sources, so that the end of a source starts nothing.
HEDDLE_CORE void dependent::cancel_tree(job_ref<> root) noexcept {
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
