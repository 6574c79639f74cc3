// Two calls that may run side by side. The second waits in a frame on this thread's stack, and is
// called directly unless it has been stolen; pool/fork_stack.hpp has the protocol.
#pragma once

#include <exception>
#include <utility>

#include <heddle/detail/base/function_ref.hpp>
#include <heddle/detail/pool/pool.hpp>

namespace heddle::detail {

template <class Call>
struct fork_of : fork_frame {
  explicit fork_of(const Call& forked) noexcept
      : fork_frame([](fork_frame& self) { static_cast<fork_of&>(self).callable(); }),
        callable(forked) {}

  Call callable;
};

// The first call has failed. The second must still end, and its failure can only be reported.
[[noreturn, gnu::cold, gnu::noinline]] inline void join_and_throw(work_lane& lane,
                                                                  fork_frame& frame,
                                                                  fork_stack::position at,
                                                                  std::exception_ptr error) {
  pool& host = *lane.host;
  const std::exception_ptr second =
      lane.forks.pop(at) ? exception_of([&] { frame.call(frame); }) : host.local.join(frame);
  if (second) report_unseen(host.number(), second);
  std::rethrow_exception(std::move(error));
}

[[gnu::cold, gnu::noinline]] inline void join_stolen(pool& host, fork_frame& frame) {
  if (std::exception_ptr error = host.local.join(frame)) std::rethrow_exception(std::move(error));
}

// The call's forks get this thread's context, which may have changed since an enclosing call.
[[gnu::noinline]] inline void call_as_root(pool& host, function_ref<void()> call) {
  if (work_lane* const lane = this_context().role.lane; lane != nullptr && lane->host == &host) {
    fork_stack::root nested{branch::current(host)};
    nested.context.save(host.number());
    lane->forks.enter(nested);
    const scope_exit leave([&] { lane->forks.leave(nested); });
    return call();
  }
  try {
    host.local.with_lane(call);
  } catch (const thread_exit_error&) {
    resume_exit();
    throw;
  }
}

template <class First, class Second>
void fork_join_at_root(pool& host, First first, Second second);

// Both callables are cheap to copy. Returns when both have ended, and then throws the first one's
// exception or else the second one's. A fork whose caller may have changed the context passes
// `host_without_context`, and so pays nothing unless there is one.
template <pool* work_lane::* Host = &work_lane::host, class First, class Second>
[[gnu::always_inline]] inline void fork_join(pool& host, First first, Second second) {
  work_lane* const lane = this_context().role.lane;
  if (lane == nullptr || lane->*Host != &host) [[unlikely]] {
    return detail::fork_join_at_root(host, first, second);
  }
  fork_of<Second> frame(second);
  const fork_stack::position at = lane->forks.push(frame);
  if (lane->forks.is_time_to_share(at)) [[unlikely]] {
    host.local.share_forks(*lane);
  }
  if (std::exception_ptr error = exception_of(first)) [[unlikely]] {
    join_and_throw(*lane, frame, at, std::move(error));
  }
  if (lane->forks.pop(at)) [[likely]] {
    return second();
  }
  join_stolen(host, frame);
}

template <class First, class Second>
[[gnu::noinline]] void fork_join_at_root(pool& host, First first, Second second) {
  call_as_root(host, [&] { detail::fork_join(host, first, second); });
}

}  // namespace heddle::detail
