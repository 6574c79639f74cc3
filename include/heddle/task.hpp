#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <heddle/detail/block_cache.hpp>
#include <heddle/detail/callable.hpp>
#include <heddle/detail/scope_exit.hpp>
#include <heddle/detail/word_pairs.hpp>
#include <heddle/priority.hpp>

namespace heddle {
namespace detail {

// Whether copying its bytes and forgetting the original moves an object.
template <class F>
inline constexpr bool moves_as_bytes = std::is_trivially_copyable_v<F>;

// A callable that does not fit in a task.
template <class F>
class boxed_callable {
 public:
  template <class Source>
  boxed_callable(std::in_place_t, Source&& source)
      : box_(new box(std::in_place, std::forward<Source>(source))) {}

  // Copying a token writes to a shared count, so only a callable that wants one gets one.
  template <class... Token>
    requires(sizeof...(Token) == (takes_stop_token<F> ? 1 : 0))
  void operator()(Token&&... stop) {
    prefetch_for_write(upcoming_);
    static_cast<void>(detail::call_once(box_->callable, std::forward<Token>(stop)...));
  }

 private:
  struct box {
    template <class Source>
    box(std::in_place_t, Source&& source) : callable(std::forward<Source>(source)) {}

    static void* operator new(std::size_t /*size*/) { return allocate_block<box>(); }
    static void operator delete(void* memory) noexcept { deallocate_block<box>(memory); }

    F callable;
  };

  std::unique_ptr<box> box_;
  const void* upcoming_ = upcoming_block;  // probably the box of a task some way behind
};

template <class F>
inline constexpr bool moves_as_bytes<boxed_callable<F>> = true;

// Whether `shutdown_now` destroys the callable, since it is none of the user's to be handed back.
template <class F>
inline constexpr bool is_internal_callable = requires { typename F::internal_to_heddle; };

template <class F>
inline constexpr bool is_internal_callable<boxed_callable<F>> = is_internal_callable<F>;

struct task_operations {
  void (*run)(void* callable, const std::stop_token& stop);
  void (*move)(void* from, void* to) noexcept;  // null if copying the bytes will do
  void (*destroy)(void* callable) noexcept;     // null if there is nothing to do
  bool is_job_entry;
  bool is_internal;
};

class job_entry;
class pool;
class small_task;

}  // namespace detail

// A move-only callable that runs at most once; the element of a pool's queue. It is one cache line,
// and holds a nothrow-movable callable of up to 52 bytes without allocating.
class task {
 public:
  task() noexcept {}

  // Throws std::invalid_argument if the callable is empty. The constraint does not ask whether it
  // can be copied or moved: for one that is itself built from a task, that question is circular.
  template <class F>
    requires(!std::same_as<std::remove_cvref_t<F>, task> && detail::runnable<std::decay_t<F>>)
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it is constrained
  task(F&& callable, priority urgency = {}) {
    using callable_type = std::decay_t<F>;
    detail::refuse_empty(callable);
    begin_with(urgency);
    if constexpr (sizeof(callable_type) <= callable_room && alignof(callable_type) <= alignment &&
                  std::is_nothrow_move_constructible_v<callable_type>) {
      emplace<callable_type>(std::forward<F>(callable));
    } else {
      using box = detail::boxed_callable<callable_type>;
      emplace<box>(box(std::in_place, std::forward<F>(callable)));
    }
  }

  explicit task(const detail::small_task& parts) noexcept;

  task(task&& other) noexcept { take(other); }

  task& operator=(task&& other) noexcept {
    if (this != &other) {
      reset();
      take(other);
    }
    return *this;
  }

  ~task() { reset(); }

  explicit operator bool() const noexcept { return operations_ != nullptr; }
  friend bool operator==(const task& self, std::nullptr_t) noexcept { return !self; }

  // Only for a task that holds a callable, or did until it was run.
  priority urgency() const noexcept {
    priority value;
    std::memcpy(&value, storage_ + callable_room, sizeof(value));
    return value;
  }

  void set_urgency(priority value) noexcept {
    std::memcpy(storage_ + callable_room, &value, sizeof(value));
  }

  // Calls the callable and destroys it, which leaves the task empty.
  void operator()(const std::stop_token& stop = {}) {
    if (operations_ == nullptr) throw std::bad_function_call();
    std::exchange(operations_, nullptr)->run(storage_, stop);
  }

  void reset() noexcept {
    if (operations_ == nullptr) return;
    const auto destroy = std::exchange(operations_, nullptr)->destroy;
    if (destroy != nullptr) destroy(storage_);
  }

 private:
  friend class detail::job_entry;
  friend class detail::pool;
  friend class detail::small_task;

  static constexpr std::size_t alignment = 16;
  static constexpr std::size_t callable_room = 52;

  template <class F, class Source>
  static constexpr bool is_plain_words =
      std::is_same_v<F, std::remove_cvref_t<Source>> && std::is_trivially_copyable_v<F> &&
      std::is_trivially_constructible_v<F, Source> && alignof(F) >= sizeof(detail::machine_word);

  // Writes the whole of the last word, as `take` reads it. Either half is the priority.
  void begin_with(priority urgency) noexcept {
    const detail::machine_word last =
        static_cast<std::uint32_t>(urgency) * detail::machine_word{0x1'0000'0001};
    std::memcpy(storage_ + sizeof(storage_) - sizeof(last), &last, sizeof(last));
  }

  bool is_internal() const noexcept { return operations_->is_internal; }

  template <class F>
  struct handler {
    static F& at(void* callable) noexcept { return *std::launder(static_cast<F*>(callable)); }
    static void destroy(void* callable) noexcept { at(callable).~F(); }

    static void run(void* callable, const std::stop_token& stop) {
      const detail::scope_exit release([callable] { destroy(callable); });
      static_cast<void>(detail::call_task(at(callable), stop));
    }

    static void move(void* from, void* to) noexcept {
      ::new (to) F(std::move(at(from)));
      destroy(from);
    }

    static constexpr detail::task_operations table{
        run, detail::moves_as_bytes<F> ? nullptr : move,
        std::is_trivially_destructible_v<F> ? nullptr : destroy,
        std::is_same_v<F, detail::job_entry>, detail::is_internal_callable<F>};
  };

  template <class F, class Source>
  void emplace(Source&& source) {
    if constexpr (is_plain_words<F, Source>) {
      detail::copy_in_pairs<sizeof(F)>(storage_, std::addressof(source));
    } else {
      ::new (static_cast<void*>(storage_)) F(std::forward<Source>(source));
    }
    operations_ = &handler<F>::table;
  }

  void take(task& other) noexcept {
    const detail::task_operations* taken = other.operations_;
    if (taken != nullptr && taken->move != nullptr) [[unlikely]] {
      taken->move(other.storage_, storage_);
      set_urgency(other.urgency());
    } else {
      std::memcpy(storage_, other.storage_, sizeof(storage_));
    }
    operations_ = taken;
    other.operations_ = nullptr;  // last, so that it can be left out before a destructor
  }

  alignas(alignment) std::byte storage_[callable_room + sizeof(priority)];  // copied as one
  const detail::task_operations* operations_ = nullptr;
};

}  // namespace heddle
