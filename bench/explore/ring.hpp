// The test that both tools run: two producers pass two items each to one consumer, through a
// bounded ring of two cells. Relacy's header makes macros of the memory orders, so this file leaves
// them unqualified, and is included after whichever tool's names.
#pragma once

// `Tool` gives atomic<T>, plain<T>, access(plain), yield() and require(condition).
template <class Tool>
class ring_test {
 public:
  static constexpr unsigned threads = 3;

  // With `publishes` off, a producer's store is relaxed: a race that the tool must report.
  void prepare(bool publishes) {
    publishes_ = publishes;
    head_.store(0, memory_order_relaxed);
    tail_.store(0, memory_order_relaxed);
    for (unsigned i = 0; i < capacity; ++i) cells_[i].turn.store(i, memory_order_relaxed);
  }

  void run(unsigned thread) {
    if (thread < 2) {
      for (unsigned i = 0; i < 2; ++i) {
        while (!try_push(1U << (2 * thread + i))) Tool::yield();
      }
      return;
    }
    unsigned received = 0;
    for (unsigned i = 0; i < 4; ++i) {
      unsigned item = 0;
      while (!try_pop(item)) Tool::yield();
      received |= item;
    }
    Tool::require(received == 0b1111);
  }

 private:
  static constexpr unsigned capacity = 2;
  using counter = typename Tool::template atomic<unsigned>;

  struct cell {
    counter turn;
    typename Tool::template plain<unsigned> item;
  };

  // Takes the next position of `end`, if its cell's turn is `lead` ahead of that position.
  bool claim(counter& end, unsigned lead, unsigned& position) {
    position = end.load(memory_order_relaxed);
    return cells_[position % capacity].turn.load(memory_order_acquire) == position + lead &&
           end.compare_exchange_weak(position, position + 1, memory_order_relaxed);
  }

  bool try_push(unsigned item) {
    unsigned position = 0;
    if (!claim(tail_, 0, position)) return false;
    cell& mine = cells_[position % capacity];
    Tool::access(mine.item) = item;
    if (publishes_) {
      mine.turn.store(position + 1, memory_order_release);
    } else {
      mine.turn.store(position + 1, memory_order_relaxed);
    }
    return true;
  }

  bool try_pop(unsigned& item) {
    unsigned position = 0;
    if (!claim(head_, 1, position)) return false;
    cell& mine = cells_[position % capacity];
    item = Tool::access(mine.item);
    mine.turn.store(position + capacity, memory_order_release);
    return true;
  }

  bool publishes_ = true;
  counter head_;
  counter tail_;
  cell cells_[capacity];
};
