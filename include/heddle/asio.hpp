// Runs Boost.Asio's handlers on a pool. Needs Boost 1.74 or later, and is not part of heddle.hpp.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>

#include <heddle/any_executor.hpp>
#include <heddle/queues/mutex_queue.hpp>

namespace heddle {

class asio_executor;

// Owns the services behind strands, timers and sockets, so it must outlive those.
//
// Asio posts from destructors and from threads of its own, and a strand whose handler is lost stays
// locked. So the pool's policy does not apply: a handler that finds no room, or is evicted, waits
// here until there is some. Once the pool is shut down, new handlers are destroyed unrun.
class asio_context : public boost::asio::execution_context {
 public:
  using executor_type = asio_executor;

  explicit asio_context(any_executor pool) : pool_(std::move(pool)) {}

  // Waits until no handler is queued or running, and then destroys those that wait for a timer or
  // a socket. Not for use inside one of its own handlers.
  ~asio_context() {
    await_none(handlers, closed);
    shutdown();
    destroy();
  }

  executor_type get_executor() noexcept;

  // Waits until there is neither a handler nor outstanding work, such as a timer or a work guard.
  // Throws std::logic_error inside the pool's own tasks.
  void join() {
    if (is_inside_pool()) throw std::logic_error("heddle: join would wait for its own thread");
    await_none(handlers | tracked_work, 0);
  }

 private:
  friend class asio_executor;

  template <class Function>
  class handler;

  // The fields of `state_`.
  static constexpr std::uint64_t closed = 1;
  static constexpr std::uint64_t one_tracked = 2;
  static constexpr std::uint64_t one_handler = std::uint64_t{1} << 30;
  static constexpr std::uint64_t tracked_work = one_handler - one_tracked;
  static constexpr std::uint64_t handlers = ~(one_handler - 1);

  bool is_inside_pool() const noexcept {
    return detail::seated_scope::find(&pool_of(pool_)) != nullptr;
  }

  bool is_running() const noexcept { return pool_.state() == run_state::running; }

  // False if the context is being destroyed.
  bool begin(std::uint64_t unit) noexcept {
    return (state_.fetch_add(unit, std::memory_order_relaxed) & closed) == 0;
  }

  // A count reaches 0 only under the mutex, so a waiter may then destroy the context.
  void end(std::uint64_t unit, std::uint64_t field) noexcept {
    std::uint64_t state = state_.load(std::memory_order_relaxed);
    // Release: acquired in `await_none`.
    while ((state & field) != unit) {
      if (state_.compare_exchange_weak(state, state - unit, std::memory_order_release,
                                       std::memory_order_relaxed)) {
        return;
      }
    }
    const std::lock_guard lock(mutex_);
    state_.fetch_sub(unit, std::memory_order_relaxed);  // `await_none` reads it under the mutex
    waiters_.wake_all();
  }

  void await_none(std::uint64_t fields, std::uint64_t then_set) noexcept {
    std::unique_lock lock(mutex_);
    for (;;) {
      std::uint64_t state = state_.load(std::memory_order_relaxed);
      if ((state & fields) != 0) {
        waiters_.wait(lock);
      } else if (state_.compare_exchange_weak(state, state | then_set, std::memory_order_acquire,
                                              std::memory_order_relaxed)) {
        return;
      }
    }
  }

  // Calls `place(work)`. A handler that is destroyed meanwhile has been given up, not evicted.
  template <class Place>
  static void place_or_give_up(task work, Place place) {
    const detail::scope_exit restore([&work, outer = std::exchange(placing, true)] {
      work.reset();
      placing = outer;
    });
    place(work);
  }

  // An evicted handler does not go straight back, or it would take the slot that it just made free.
  enum class route { pool_first, overflow };

  template <class Function>
  void post(handler<Function>&& counted, route way) {
    place_or_give_up(task(), [&](task& work) {
      const detail::scope_exit give_up([&] { counted.abandon(); });
      work = task(std::move(counted));
      if (way == route::pool_first && pool_.try_execute(std::move(work))) return;
      // NOLINTNEXTLINE(bugprone-use-after-move): a task that is refused stays where it is
      if (is_running()) overflow(work);
    });
  }

  void overflow(task& refused) {
    overflow_.execute([this, waiting = std::move(refused)]() mutable {
      place_or_give_up(std::move(waiting), [this](task& work) {
        if (pool_.try_execute_for(std::move(work), timeout::forever())) return;
        // NOLINTNEXTLINE(bugprone-use-after-move): as above
        if (is_running()) work();  // the pool can start no thread at all
      });
    });
  }

  [[gnu::visibility("default")]] static inline constinit thread_local bool placing = false;

  any_executor pool_;
  alignas(detail::writer_spacing) std::atomic<std::uint64_t> state_{0};
  alignas(detail::writer_spacing) std::mutex mutex_;  // guards `waiters_`
  detail::wait_list waiters_;
  executor<mutex_queue> overflow_{{.core_workers = 0, .max_workers = 1, .name = "asio-overflow"}};
};

// Is counted from its construction until its function has been destroyed.
template <class Function>
class asio_context::handler {
 public:
  using internal_to_heddle = void;

  template <class Source>
  handler(asio_context& owner, Source&& function)
      : function_(std::in_place, std::forward<Source>(function)), owner_(&owner) {
    if (!owner.begin(one_handler)) abandon();
  }

  handler(handler&& other) noexcept(std::is_nothrow_move_constructible_v<Function>)
      : function_(std::move(other.function_)), owner_(std::exchange(other.owner_, nullptr)) {}

  ~handler() {
    if (owner_ != nullptr && !placing && owner_->is_running()) {
      static_cast<void>(
          detail::exception_of([this] { owner_->post(std::move(*this), route::overflow); }));
    }
    abandon();
  }

  bool is_counted() const noexcept { return owner_ != nullptr; }

  void operator()() {
    const detail::scope_exit finish([this] { abandon(); });
    (*function_)();
  }

  void abandon() noexcept {
    function_.reset();
    if (owner_ != nullptr) std::exchange(owner_, nullptr)->end(one_handler, handlers);
  }

 private:
  std::optional<Function> function_;
  asio_context* owner_;
};

// An executor in Asio's sense. It converts to `boost::asio::any_io_executor`.
class asio_executor {
  using blocking_t = boost::asio::execution::blocking_t;
  using outstanding_work_t = boost::asio::execution::outstanding_work_t;

 public:
  explicit asio_executor(asio_context& context) noexcept : asio_executor(context, false, false) {}

  asio_executor(const asio_executor& other) noexcept
      : asio_executor(*other.context_, other.never_blocks_, other.tracks_work_) {}

  asio_executor(asio_executor&& other) noexcept
      : context_(other.context_),
        never_blocks_(other.never_blocks_),
        tracks_work_(std::exchange(other.tracks_work_, false)) {}

  asio_executor& operator=(asio_executor other) noexcept {
    std::swap(context_, other.context_);
    std::swap(never_blocks_, other.never_blocks_);
    std::swap(tracks_work_, other.tracks_work_);
    return *this;
  }

  ~asio_executor() {
    if (tracks_work_) context_->end(asio_context::one_tracked, asio_context::tracked_work);
  }

  // Inside one of the pool's tasks this calls the function at once, unless `blocking.never` holds.
  template <class Function>
  void execute(Function&& function) const {
    if (!never_blocks_ && running_in_this_thread()) {
      std::decay_t<Function> own(std::forward<Function>(function));
      own();
      return;
    }
    asio_context::handler<std::decay_t<Function>> counted(*context_,
                                                          std::forward<Function>(function));
    if (counted.is_counted()) context_->post(std::move(counted), asio_context::route::pool_first);
  }

  bool running_in_this_thread() const noexcept { return context_->is_inside_pool(); }

  asio_executor require(blocking_t::never_t) const noexcept {
    return {*context_, true, tracks_work_};
  }
  asio_executor require(blocking_t::possibly_t) const noexcept {
    return {*context_, false, tracks_work_};
  }
  asio_executor require(outstanding_work_t::tracked_t) const noexcept {
    return {*context_, never_blocks_, true};
  }
  asio_executor require(outstanding_work_t::untracked_t) const noexcept {
    return {*context_, never_blocks_, false};
  }

  asio_context& query(boost::asio::execution::context_t) const noexcept { return *context_; }

  blocking_t query(blocking_t) const noexcept {
    return never_blocks_ ? blocking_t(blocking_t::never_t()) : blocking_t::possibly_t();
  }

  outstanding_work_t query(outstanding_work_t) const noexcept {
    return tracks_work_ ? outstanding_work_t(outstanding_work_t::tracked_t())
                        : outstanding_work_t::untracked_t();
  }

  friend bool operator==(const asio_executor&, const asio_executor&) noexcept = default;

 private:
  asio_executor(asio_context& context, bool never_blocks, bool tracks_work) noexcept
      : context_(&context), never_blocks_(never_blocks), tracks_work_(tracks_work) {
    if (tracks_work) context.begin(asio_context::one_tracked);
  }

  asio_context* context_;
  bool never_blocks_;
  bool tracks_work_;
};

inline asio_executor asio_context::get_executor() noexcept { return asio_executor(*this); }

}  // namespace heddle
