// Each queue without a pool.
#include <atomic>
#include <cassert>
#include <exception>
#include <latch>
#include <memory>
#include <optional>

#include <heddle/explore.hpp>

#include "verify/meta/audit/uses.hpp"
#include "verify/tests/races/parcels.hpp"
#include "verify/tools/backends.hpp"

namespace heddle::verify {
namespace {

// Any backend, so that the uses are compiled once.
class any_queue : public parcel_queue {
 public:
  virtual void push(int* parcel) = 0;
  virtual std::optional<int*> pop() = 0;
  virtual std::size_t size() const = 0;
  virtual void close() = 0;
  virtual void reopen() = 0;
  virtual std::unique_ptr<source> consumer() = 0;
};

template <class Queue>
class queue_on final : public any_queue {
 public:
  explicit queue_on(std::size_t capacity) : queue_(capacity) {}

  bool try_push(int* parcel) override { return queue_.try_push(parcel); }
  void push(int* parcel) override { queue_.push(parcel); }
  std::optional<int*> try_pop() override { return queue_.try_pop(); }
  std::optional<int*> pop() override { return queue_.pop(); }
  std::size_t size() const override { return queue_.size(); }
  void close() override { queue_.close(); }
  void reopen() override { queue_.reopen(); }
  std::unique_ptr<source> consumer() override {
    return std::unique_ptr<source>(new handle(queue_));
  }

 private:
  struct handle final : source {
    explicit handle(Queue& queue) : own(queue) {}
    std::optional<int*> try_pop() override { return own.try_pop(); }

    typename Queue::consumer own;
  };

  Queue queue_;
};

struct queue_kind {
  any_queue* (*make_raw)(std::size_t capacity);
  bool preallocates;

  std::unique_ptr<any_queue> make(std::size_t capacity) const {
    return std::unique_ptr<any_queue>(make_raw(capacity));
  }

  std::size_t small_or_unbounded() const { return preallocates || either() ? 2 : unbounded; }
};

template <class Queue>
constexpr queue_kind kind_of{
    [](std::size_t capacity) -> any_queue* { return new queue_on<Queue>(capacity); },
    Queue::preallocates};

// While a thread has a consumer, a backend may keep that thread's pushes apart.
std::unique_ptr<source> consumer_if(bool wanted, any_queue& queue) {
  return wanted ? queue.consumer() : nullptr;
}

// Both sides sleep, and `close` has to wake the consumer.
void relay(const queue_kind& kind) {
  const auto made = kind.make(1);
  any_queue& queue = *made;
  parcels sent;
  together(
      [&] {
        for (std::size_t index = 0; index < 2; ++index) queue.push(sent.send(index));
        queue.close();
      },
      [&] {
        while (parcels::receive(queue.pop())) {
        }
      });
  assert(queue.size() == 0);
}

// The queue's half of wait_list.hpp: one of the two threads sees what the other did.
void change_or_enlist(const queue_kind& kind) {
  const auto made = kind.make(kind.small_or_unbounded());
  any_queue& queue = *made;
  parcels sent;
  const bool pops = either();
  const bool as_consumer = either();
  std::atomic<bool> enlisted{false};
  bool saw_waiter = false;
  bool saw_change = false;
  const auto push = [&] {
    const auto own = consumer_if(as_consumer, queue);
    sent.offer(queue, 0, 1);
  };
  if (pops) push();
  together(
      [&] {
        pops ? take(queue, 1) : push();
        saw_waiter = enlisted.load();
      },
      [&] {
        enlisted.store(true);
        saw_change = queue.size() == (pops ? 0 : 1);
      });
  assert(saw_waiter || saw_change);
}

// A push is not refused for a reason that has been seen to be gone.
void no_stale_refusal(const queue_kind& kind) {
  const bool reopens = either();
  const bool as_consumer = either();
  const auto made = kind.make(reopens ? kind.small_or_unbounded() : 1);
  any_queue& queue = *made;
  parcels sent;
  reopens ? queue.close() : sent.offer(queue, 0, 1);
  std::atomic<bool> pushing{false};
  bool saw_pusher = false;
  bool pushed = false;
  together(
      [&] {
        reopens ? queue.reopen() : take(queue, 1);
        saw_pusher = pushing.load();
      },
      [&] {
        const auto own = consumer_if(as_consumer, queue);
        pushing.store(true);
        pushed = queue.try_push(sent.send(1));
      });
  assert(saw_pusher || pushed);
}

// A push either fails or shows in the size that follows `close`.
void push_or_close(const queue_kind& kind) {
  const auto made = kind.make(kind.small_or_unbounded());
  any_queue& queue = *made;
  parcels sent;
  const bool as_consumer = either();
  std::size_t seen = 0;
  together(
      [&] {
        const auto own = consumer_if(as_consumer, queue);
        sent.offer(queue, 0, 1);
      },
      [&] {
        queue.close();
        seen = queue.size();
      });
  assert(seen >= queue.size());
}

// An element is pushed before each pop, so the queue is never empty.
void never_empty(const queue_kind& kind) {
  const auto made = kind.make(3);
  any_queue& queue = *made;
  parcels sent;
  sent.offer(queue, 0, 1);
  together(
      [&] {
        for (std::size_t index = 1; index < 3; ++index) {
          sent.offer(queue, index, 1);
          take(queue, 1);
        }
      },
      [&] { assert(queue.size() != 0); }, [&] { sent.offer(queue, 3, 1); });
}

void crowd(const queue_kind& kind) {
  const auto made = kind.make(kind.small_or_unbounded());
  crowd_into(*made);
  assert(made->size() == 0);
}

// Consumers come and go, and each feeds itself while others take from it.
void owners_and_thieves(const queue_kind& kind) {
  const auto made = kind.make(kind.preallocates ? 4 : unbounded);
  any_queue& queue = *made;
  parcels sent;
  const auto own = [&](std::size_t first) {
    return [&, first] {
      const auto from = queue.consumer();
      for (std::size_t index = first; index < first + 4; index += 2) {
        sent.offer(queue, index, 2);
        take(*from, 1 + static_cast<int>(explore::choose(2)));
      }
    };
  };
  const auto steal = [&] {
    assert(queue.size() <= 8);
    take(queue, 2);
  };
  either() ? together(own(0), steal, steal) : together(own(0), own(4), steal);
  sent.expect_each_once(queue);
  assert(queue.size() == 0);
}

// Its second move, which is the first pop's, throws.
struct fragile {
  explicit fragile(int& counter) : moves(&counter) {}
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): throwing is its purpose
  fragile(fragile&& other) : moves(other.moves) {
    if (++*moves == 2) throw std::exception();
  }
  fragile& operator=(fragile&&) noexcept = default;

  int* moves;
};

// A consumer that sleeps must get the element that another has failed to take.
void pop_that_throws() {
  int moves = 0;
  mutex_queue<fragile> queue(1);
  queue.push(fragile(moves));
  const auto pop = [&] { static_cast<void>(detail::exception_of([&] { queue.pop(); })); };
  together(pop, pop);
  assert(moves == 3 && queue.empty());
}

struct hazard_node {
  static std::size_t batch(std::size_t /*records*/) noexcept { return 1; }

  hazard_node* next_retired = nullptr;
  int value = 1;
};

// With the table's first block in use, or all but a record of it, calls add one or take turns.
void crowded_hazard_table() {
  using table_type = detail::hazard_table<hazard_node>;
  table_type table;
  hazard_node idle;
  const std::atomic<hazard_node*> elsewhere{&idle};
  std::vector<std::optional<table_type::guard>> stalled(detail::hazard_records_in_block());
  for (auto& held : stalled) held.emplace(table).protect(elsewhere);
  if (either()) stalled.back().reset();

  std::atomic<hazard_node*> current{new hazard_node};
  const auto read = [&] {
    table_type::guard held(table);
    assert(held.protect(current).value == 1);
  };
  together(read, read, [&] {
    table_type::guard held(table);
    held.protect(elsewhere);
    held.retire(*current.exchange(&idle));
  });
}

// The scan may find the record already in the reader's next call.
void second_hazard_replaced() {
  using table_type = detail::hazard_table<hazard_node>;
  table_type table;
  hazard_node idle;
  const std::atomic<hazard_node*> elsewhere{&idle};
  auto* const doomed = new hazard_node;
  std::latch is_protected(1);
  together(
      [&] {
        for (hazard_node* const node : {doomed, &idle}) {
          table_type::guard held(table);
          held.protect(elsewhere);
          held.protect_second(node);
          if (node == doomed) is_protected.count_down();
          assert(node->value == 1);
        }
      },
      [&] {
        is_protected.wait();
        table_type::guard held(table);
        held.protect(elsewhere);
        held.retire(*doomed);
      });
}

// One place is always free, although it moves from share to share.
void wandering_place() {
  detail::split_places places(2, 2);
  together([&] { assert(places.take(0)); },
           [&] {
             for (const std::size_t share : {0, 1, 0}) {
               assert(places.take(share));
               places.give(1 - share);
             }
           });
}

queue_kind kind_named(std::string_view backend) {
  queue_kind found{};
  for_each_backend([&]<template <class> class Queue>(std::string_view name) {
    if (name == backend) found = kind_of<Queue<int*>>;
  });
  for_each_tiny_backend([&]<template <class> class Backend>(std::string_view name) {
    if (name == backend) found = kind_of<blocking_queue<Backend, int*>>;
  });
  return found;
}

}  // namespace

std::vector<use> queue_uses(std::string_view backend) {
  detail::os::usable_cpus();  // or each run would read the cgroup's files again
  const auto on = [kind = kind_named(backend)](void (*body)(const queue_kind&)) {
    return [kind, body] { body(kind); };
  };
  std::vector<use> found{{"change-or-enlist", on(change_or_enlist)},
                         {"no-stale-refusal", on(no_stale_refusal)},
                         {"push-or-close", on(push_or_close)},
                         {"never-empty", on(never_empty)},
                         {"relay", on(relay)},
                         {"owners-and-thieves", on(owners_and_thieves)},
                         {"crowd", on(crowd)}};
  if (backend == "mutex") found.push_back({"pop-that-throws", pop_that_throws});
  if (backend == "michael-scott") {
    found.push_back({"crowded-hazard-table", crowded_hazard_table});
    found.push_back({"second-hazard-replaced", second_hazard_replaced});
  }
  if (backend == "sharded") found.push_back({"wandering-place", wandering_place});
  return found;
}

}  // namespace heddle::verify
