// Runs Boost.Asio's handlers on a pool. Needs Boost 1.74 or later, and is not part of heddle.hpp.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <boost/asio/async_result.hpp>
#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>

#include <heddle/any_executor.hpp>
#include <heddle/detail/base/exit_wait.hpp>
#include <heddle/detail/compose/asio_completion.hpp>
#include <heddle/detail/compose/asio_handler_scope.hpp>

namespace heddle {

class asio_executor;

// Owns the services behind strands, timers and sockets, so it must outlive those.
//
// Asio posts from destructors and from threads of its own, and a strand whose handler is lost stays
// locked. So neither the pool's policy nor its bound applies, and no handler is evicted. Once the
// pool is shut down, new handlers are destroyed unrun, but for those with which a strand drains;
// `on_error` hears of the first.
class asio_context : public boost::asio::execution_context {
 public:
  using executor_type = asio_executor;  // what strands, timers and sockets keep

  // Its handlers run on that pool.
  explicit asio_context(any_executor pool) : pool_(std::move(pool)) {}

  // Waits until no handler is queued or running, and then destroys those that wait for a timer or
  // a socket. Not for use inside one of its own handlers.
  ~asio_context() {
    const auto wait = [this](detail::deadline limit) {
      return await_none(handlers, closed, limit);
    };
    if (!pool_of(pool_).is_inherited() && !wait(detail::at_once)) {
      detail::os::is_inside_exit()
          ? detail::wait_before_exit(wait, [this] { return pool_.stats().completed; })
          : wait(detail::never);
    }
    shutdown();
    destroy();
  }

  // An executor that posts to this context.
  executor_type get_executor() noexcept;

  // Waits until there is neither a handler nor outstanding work, such as a timer or a work guard.
  // Throws std::logic_error inside the pool's own tasks.
  void join() {
    if (is_inside_pool()) throw std::logic_error("heddle: join would wait for its own thread");
    await_none(handlers | tracked_work, 0, detail::never);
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
    return detail::pool_scope::find(&pool_of(pool_)) != nullptr;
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

  bool await_none(std::uint64_t fields, std::uint64_t then_set, detail::deadline limit) noexcept {
    std::unique_lock lock(mutex_);
    for (;;) {
      std::uint64_t state = state_.load(std::memory_order_relaxed);
      if ((state & fields) != 0) {
        if (!waiters_.wait(lock, limit)) return false;
      } else if (state_.compare_exchange_weak(state, state | then_set, std::memory_order_acquire,
                                              std::memory_order_relaxed)) {
        return true;
      }
    }
  }

  void post(task&& work, bool drains) {
    detail::pool& host = pool_of(pool_);
    if (detail::try_push_quickly(host, work) || host.admission.submit_internal(work, drains))
      return;
    if (is_running()) last_resort_.execute(std::move(work));
  }

  // While the pool runs, a handler is lost only to a `post` that throws.
  void note_lost_handler() noexcept {
    if (is_running() || has_lost_handler_.exchange(true, std::memory_order_relaxed)) return;
    detail::report_loss(pool_of(pool_).number(), cancel_reason::cancelled,
                        "heddle: the pool was shut down before a handler of Asio had run");
  }

  any_executor pool_;
  std::atomic<bool> has_lost_handler_{false};
  alignas(detail::writer_spacing) std::atomic<std::uint64_t> state_{0};
  alignas(detail::writer_spacing) std::mutex mutex_;  // guards `waiters_`
  detail::wait_list waiters_;
  // For a pool that can start no thread at all.
  executor<> last_resort_{{.core_workers = 0, .max_workers = 1, .name = "asio"}};
};

// Is counted from its construction until its function has been destroyed.
template <class Function>
class asio_context::handler {
 public:
  using internal_to_heddle = void;

  template <class Source>
  handler(asio_context& owner, Source&& function, int generation)
      : function_(std::in_place, std::forward<Source>(function)),
        owner_(&owner),
        generation_(generation) {
    if (!owner.begin(one_handler)) abandon();
  }

  handler(handler&& other) noexcept(std::is_nothrow_move_constructible_v<Function>)
      : function_(std::move(other.function_)),
        owner_(std::exchange(other.owner_, nullptr)),
        generation_(other.generation_) {}

  ~handler() {
    if (is_counted()) owner_->note_lost_handler();
    abandon();
  }

  bool is_counted() const noexcept { return owner_ != nullptr; }

  void operator()() {
    const detail::scope_exit finish([this] { abandon(); });
    const detail::asio_handler_scope scope(generation_);
    (*function_)();
  }

  void abandon() noexcept {
    function_.reset();
    if (owner_ != nullptr) std::exchange(owner_, nullptr)->end(one_handler, handlers);
  }

 private:
  std::optional<Function> function_;
  asio_context* owner_;
  int generation_;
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
    using detail::asio_handler_scope;
    if (!never_blocks_ && running_in_this_thread()) {
      std::decay_t<Function> own(std::forward<Function>(function));
      const asio_handler_scope scope(asio_handler_scope::current_generation());
      own();
      return;
    }
    const int generation =
        context_->is_running() ? 0 : asio_handler_scope::current_generation() + 1;
    asio_context::handler<std::decay_t<Function>> counted(
        *context_, std::forward<Function>(function), generation);
    if (counted.is_counted()) context_->post(std::move(counted), asio_handler_scope::may_drain());
  }

  // Whether this thread is inside one of the pool's tasks or hooks.
  bool running_in_this_thread() const noexcept { return context_->is_inside_pool(); }

  // A copy with that property, for `boost::asio::require`.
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

  // The value of that property, for `boost::asio::query`.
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

// An asynchronous operation that takes over a future, as in
// `co_await heddle::async_get(std::move(f), boost::asio::use_awaitable)`. Its handler is
// `void(std::exception_ptr, Result)`, and is posted to its own executor.
template <class Result, class Token>
  requires std::is_void_v<Result> || std::is_default_constructible_v<Result>
auto async_get(future<Result>&& source, Token&& token) {
  detail::future_access::check(source);
  // A copy, since Boost 1.83 cannot initiate with a const token that has a bound executor.
  std::decay_t<Token> own(std::forward<Token>(token));
  return boost::asio::async_initiate<decltype(own), typename detail::asio_signature<Result>::type>(
      [](auto handler, future<Result> awaited) {
        detail::asio_completion<Result, decltype(handler)>::start(std::move(handler),
                                                                  take_job(awaited));
      },
      own, std::move(source));
}

}  // namespace heddle
