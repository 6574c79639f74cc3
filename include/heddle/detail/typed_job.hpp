// The parts of a job that depend on its callable and its result.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include <heddle/detail/block_cache.hpp>
#include <heddle/detail/callable.hpp>
#include <heddle/detail/job.hpp>
#include <heddle/detail/scope_exit.hpp>

namespace heddle::detail {

// Has a final class allocated from the block cache.
template <class Self>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): it has no state
struct in_blocks {
  static void* operator new(std::size_t /*size*/) { return allocate_block<Self>(); }
  static void operator delete(void* memory) noexcept { deallocate_block<Self>(memory); }
};

// Built from a call, so that the result is not moved on its way in. It may be a reference.
template <class Result>
struct result_holder {
  template <class Call>
  result_holder(std::in_place_t, Call call) : value(call()) {}
  Result take() { return std::forward<Result>(value); }

  Result value;
};

template <>
struct result_holder<void> {
  template <class Call>
  result_holder(std::in_place_t, Call call) {
    call();
  }
  void take() {}
};

template <class Result>
class job_with_result : public job {
 public:
  Result take() {
    take_outcome();
    const scope_exit discard([this] { result_.reset(); });
    return result_->take();
  }

  void destroy_result() noexcept final { result_.reset(); }

 protected:
  using job::job;

  std::optional<result_holder<Result>> result_;
};

template <class F>
class typed_job final : public job_with_result<result_of<F>>, public in_blocks<typed_job<F>> {
 public:
  template <class Source>
  typed_job(job_owner& owner, job_group* group, Source&& callable)
      : job_with_result<result_of<F>>(
            &owner, group,
            takes_stop_token<F> ? std::stop_source() : std::stop_source(std::nostopstate)),
        callable_(std::forward<Source>(callable)) {}

  // Whoever claimed the job has destroyed the callable.
  ~typed_job() override {}

  void run(const std::stop_token& pool_stop) override {
    const scope_exit release([this] { destroy_callable(); });
    if constexpr (takes_stop_token<F>) {
      std::stop_source& own = this->stop_source();
      const std::stop_callback forward(pool_stop, [&own] { own.request_stop(); });
      call(own.get_token());
    } else {
      call(pool_stop);
    }
  }

  void destroy_callable() noexcept override { std::destroy_at(std::addressof(callable_)); }

 private:
  void call(const std::stop_token& stop) {
    this->result_.emplace(std::in_place,
                          [&]() -> decltype(auto) { return call_task(callable_, stop); });
  }

  union {
    F callable_;
  };
};

}  // namespace heddle::detail
