// The promise of a coroutine that returns a future, and the awaiters, which suit any coroutine.
#pragma once

#include <concepts>
#include <coroutine>
#include <cstddef>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include <heddle/detail/compose/dependent.hpp>
#include <heddle/detail/compose/pooled_listener.hpp>

namespace heddle {

template <class Result>
class future;

namespace detail {

template <class Result>
class coroutine_job final : public dependent_job<Result>, public in_blocks<coroutine_job<Result>> {
 public:
  coroutine_job() noexcept { this->start_held(); }

  bool is_coroutine() const noexcept override { return true; }

  void keep(std::unique_ptr<closure_box>& box) noexcept override {
    this->unless_sealed([&] {
      box->earlier = std::move(closure_);
      closure_ = std::move(box);
    });
  }

  using dependent::seal;
  // After `seal`.
  void destroy_closure() noexcept { closure_.reset(); }

 private:
  std::unique_ptr<closure_box> closure_;
};

// A coroutine starts at once. If there is a context it gets a copy, so that what it sets before it
// first suspends does not stay with its caller.
struct coroutine_start : std::suspend_always {
  bool await_ready() const noexcept { return !has_context_hook(); }

  [[gnu::cold, gnu::noinline]] static void await_suspend(std::coroutine_handle<> frame) noexcept {
    saved_context callers;
    callers.save(this_context().role.worker_of);
    const context_scope carried = callers.restore();
    frame.resume();
  }
};

template <class Result>
class promise_base {
 public:
  promise_base() : job_(new coroutine_job<Result>) {}
  promise_base(const promise_base&) = delete;
  promise_base& operator=(const promise_base&) = delete;

  // Another library's awaiter may destroy a coroutine in place of resuming it.
  ~promise_base() {
    if (job_ == nullptr) return;
    job_->seal();
    job_->destroy_closure();
    job_->finish_unrun(cancel_reason::discarded, job::entry_reference);
  }

  static void* operator new(std::size_t size) { return allocate_block(size); }
  static void operator delete(void* frame, std::size_t size) noexcept {
    deallocate_block(frame, size);
  }

  future<Result> get_return_object() noexcept { return future<Result>(*job_); }
  coroutine_start initial_suspend() const noexcept { return {}; }
  void unhandled_exception() noexcept { error_ = current_failure(); }

  // The frame, with the copies of the arguments, is gone before the future is ready.
  struct finisher : std::suspend_always {
    promise_base& self;

    void await_suspend(std::coroutine_handle<> frame) const noexcept {
      coroutine_job<Result>& state = *std::exchange(self.job_, nullptr);
      std::exception_ptr error = std::move(self.error_);
      state.seal();
      frame.destroy();
      state.destroy_closure();
      if (error && state.origin() == no_pool) state.set_origin(this_context().role.worker_of);
      state.finish(std::move(error), job::entry_reference);
    }
  };
  finisher final_suspend() noexcept { return {{}, *this}; }

  friend dependent* dependent_of(promise_base* self) noexcept { return self->job_; }

 protected:
  coroutine_job<Result>* job_;

 private:
  std::exception_ptr error_;
};

inline dependent* dependent_of(const void* /*foreign_promise*/) noexcept { return nullptr; }

template <class Result>
struct promise : promise_base<Result> {
  template <std::convertible_to<Result> Value = Result>
  void return_value(Value&& value) {
    this->job_->set_result([&]() -> Result { return std::forward<Value>(value); });
  }
};

template <>
struct promise<void> : promise_base<void> {
  void return_void() noexcept {
    job_->set_result([] {});
  }
};

template <class Listener>
class resumer : public Listener {
 public:
  void proceed() noexcept final {
    const context_scope carried = context_.restore();
    coroutine_.resume();
  }

  const job* product() const noexcept final {
    return owner_ != nullptr ? &owner_->self() : nullptr;
  }

 protected:
  template <class Promise>
  void remember(std::coroutine_handle<Promise> coroutine, pool_number origin) noexcept {
    coroutine_ = coroutine;
    context_.save(origin);
    if constexpr (!std::is_void_v<Promise>) owner_ = dependent_of(&coroutine.promise());
    if (owner_ != nullptr) owner_->self().set_origin(origin);
  }

  dependent* owner_ = nullptr;  // the job of a coroutine that returns a future

 private:
  std::coroutine_handle<> coroutine_;
  saved_context context_;
};

template <class Result>
class future_awaiter final : public resumer<listener> {
 public:
  explicit future_awaiter(job_ref<job_with_result<Result>> source) noexcept
      : source_(std::move(source)) {}

  // Even from a future that is ready, the coroutine learns which pool gets its unseen exception.
  bool await_ready() const noexcept { return false; }

  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) noexcept {
    remember(coroutine, source_->origin());
    if (source_->is_done()) return false;
    if (owner_ != nullptr) owner_->follow(share_of(source_.get()), dependent::condition::always);
    return source_->listen(*this);
  }

  Result await_resume() { return source_->take(); }

 private:
  job_ref<job_with_result<Result>> source_;
};

enum class resume_order { queued, depth_first };

template <resume_order Order>
class pool_awaiter final : public resumer<pooled_listener> {
 public:
  pool_awaiter(pool& host, priority urgency) noexcept : host_(&host), urgency_(urgency) {}

  bool await_ready() const noexcept { return false; }

  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    remember(coroutine, host_->number());
    dropped_.reset();
    return Order == resume_order::queued ? submit_to(*host_, urgency_, owner_)
                                         : fork_on(*host_, owner_);
  }

  void await_resume() const {
    if (dropped_) throw cancelled_error(*dropped_);
  }

 private:
  pool* host_;
  priority urgency_;
};

}  // namespace detail
}  // namespace heddle
