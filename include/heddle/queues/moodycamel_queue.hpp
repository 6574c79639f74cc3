// moodycamel's ConcurrentQueue as a backend. It has no exact bound, no exact size and no way to
// close, so one counter in front of it supplies all three. Nor does it ever free a block, so
// after a burst it is replaced by a new one.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

#if __has_include(<concurrentqueue/concurrentqueue.h>)
#include <concurrentqueue/concurrentqueue.h>
#else
#include <concurrentqueue/moodycamel/concurrentqueue.h>
#endif

#include <heddle/blocking_queue.hpp>
#include <heddle/detail/base/spin.hpp>
#include <heddle/detail/memory/heap.hpp>
#include <heddle/place_counter.hpp>

namespace heddle {
namespace detail {

// `Burst` elements at once make it worth replacing the inner queue.
template <class T, std::size_t Burst>
class renewed_moodycamel {
 public:
  using value_type = T;
  static constexpr queue_order order = queue_order::per_producer;
  // A push that is counted but stalled holds its place, and thread registration can spin.
  static constexpr queue_progress progress = queue_progress::blocking;
  static constexpr bool preallocates = false;

  // Without a token, a dequeue can starve one producer for ever. A consumer has one until it finds
  // the queue empty.
  class consumer {
   public:
    explicit consumer(renewed_moodycamel& owner) noexcept : owner_(owner) {}
    consumer(const consumer&) = delete;
    consumer& operator=(const consumer&) = delete;
    ~consumer() { give_up_token(); }

    std::optional<T> try_pop() noexcept {
      receiver popped;
      if (!token_) {
        if (owner_.size() == 0) return std::nullopt;
        owner_.tokens_.fetch_add(1);
        token_.emplace(owner_.current().queue);
      }
      if (owner_.inner_->queue.try_dequeue(*token_, popped)) {
        owner_.places_.give_back();
      } else {
        give_up_token();
      }
      return std::move(popped.value);
    }

   private:
    void give_up_token() noexcept {
      if (!token_) return;
      token_.reset();
      if (owner_.tokens_.fetch_sub(1) == 1) owner_.renew_if_unused();
    }

    renewed_moodycamel& owner_;
    std::optional<moodycamel::ConsumerToken> token_;
  };

  explicit renewed_moodycamel(std::size_t capacity) : places_(capacity) {}

  bool try_push(T&& value) {
    if (!places_.take()) return false;
    if (size() >= Burst && !is_swollen_.load(std::memory_order_relaxed)) [[unlikely]] {
      is_swollen_.store(true, std::memory_order_relaxed);
    }
    if (current().queue.enqueue(std::move(value))) return true;
    // NOLINTNEXTLINE(bugprone-use-after-move): an enqueue that fails does not move
    if (!std::exchange(out_of_memory(), false) && enqueue_by_stand_in(std::move(value)))
      return true;
    places_.give_back();
    throw std::bad_alloc();
  }

  // Each new token starts at the next producer.
  std::optional<T> try_pop() noexcept { return consumer(*this).try_pop(); }

  std::size_t size() const noexcept { return places_.taken(); }
  void close() noexcept { places_.close(); }
  void reopen() noexcept { places_.reopen(); }

 private:
  // A dequeue assigns, and an element need not be assignable.
  struct receiver {
    std::optional<T> value;

    receiver& operator=(T&& element) noexcept {
      value.emplace(std::move(element));
      return *this;
    }
  };

  struct traits : moodycamel::ConcurrentQueueDefaultTraits {
    // Otherwise version 1.0.4 frees a block with nothing to order that after its last use.
    static constexpr bool RECYCLE_ALLOCATED_BLOCKS = true;  // NOLINT(readability-identifier-naming)

    // Stands before each allocation, for the meter.
    struct alignas(std::max_align_t) header {
      std::ptrdiff_t bytes;
    };

    // So that a program's own operator new sees this memory too.
    static void* malloc(std::size_t bytes) {
      void* memory = ::operator new(sizeof(header) + bytes, std::nothrow);
      out_of_memory() = memory == nullptr;
      if (memory == nullptr) return nullptr;
      auto* const start = ::new (memory) header{static_cast<std::ptrdiff_t>(bytes)};
      meter(start->bytes);
      return start + 1;
    }

    static void free(void* memory) {
      if (memory == nullptr) return;
#ifdef MOODYCAMEL_CPP11_THREAD_LOCAL_SUPPORTED
      // An exiting thread reads its producer after marking it inactive, and the queue's destructor
      // frees an inactive one at once. This waits for the lock which that thread holds.
      moodycamel::details::ThreadExitListener nobody{};
      moodycamel::details::ThreadExitNotifier::unsubscribe(&nobody);
#endif
      header* const start = static_cast<header*>(memory) - 1;
      meter(-start->bytes);
      ::operator delete(start);
    }
  };

  struct inner {
    moodycamel::ConcurrentQueue<T, traits> queue{0};
    std::optional<moodycamel::ProducerToken> stand_in;  // its mutex
  };

  // For a caller that has just taken a place or counted a token, which then keeps the queue there.
  inner& current() const noexcept {
    for (straggler_backoff backoff; is_renewing_.load();) backoff.pause();
    return *inner_;
  }

  // A user counts itself and then reads the flag; this raises the flag and then reads the counts.
  // All four steps are seq_cst, so either the user waits or the queue stays.
  void renew_if_unused() noexcept {
    if (!is_swollen_.load(std::memory_order_relaxed) || size() != 0) return;
    std::unique_ptr<inner> spare(new (std::nothrow) inner);
    if (spare == nullptr) return;
    const std::lock_guard lock(stand_in_mutex_);  // an enqueue there outlasts its element
    is_renewing_.store(true);
    if (tokens_.load() == 0 && size() == 0) {
      inner_.swap(spare);
      is_swollen_.store(false, std::memory_order_relaxed);
    }
    is_renewing_.store(false, std::memory_order_release);  // acquired in `current`
  }

  // A thread whose first enqueue ran out of memory can be left with a producer that refuses every
  // element for good. It holds none, so sending all of that thread's here keeps their order.
  [[gnu::noinline]] bool enqueue_by_stand_in(T&& value) {
    const std::lock_guard lock(stand_in_mutex_);
    auto& [queue, stand_in] = *inner_;
    if (!stand_in || !stand_in->valid()) stand_in.emplace(queue);
    const bool taken = stand_in->valid() && queue.enqueue(*stand_in, std::move(value));
    out_of_memory() = false;
    return taken;
  }

  // In the current enqueue.
  static bool& out_of_memory() noexcept { return this_context().moodycamel_is_out_of_memory; }

  std::unique_ptr<inner> inner_ = std::make_unique<inner>();
  std::atomic<bool> is_swollen_{false};
  std::atomic<bool> is_renewing_{false};
  place_counter places_;
  std::atomic<std::size_t> tokens_{0};
  std::mutex stand_in_mutex_;  // it also keeps renewals apart
};

template <class T>
using counted_moodycamel =
    renewed_moodycamel<T, std::max<std::size_t>((128 << 10) / sizeof(T), 64)>;

}  // namespace detail

// moodycamel's ConcurrentQueue, for comparison. It keeps the order of each producer.
template <class T>
class moodycamel_queue : public blocking_queue<detail::counted_moodycamel, T> {
 public:
  using blocking_queue<detail::counted_moodycamel, T>::blocking_queue;
  using adds_only_waiting = moodycamel_queue;
};

}  // namespace heddle
