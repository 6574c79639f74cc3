// All that heddle keeps for each thread, and for the process. An executable and its plugins may
// each hold a copy of heddle; they find one another at run time, and use one copy's state.
// A change to these layouts needs a new `layout_version` in src/os/process.cpp.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include <heddle/detail/base/cpu.hpp>
#include <heddle/detail/base/free_list.hpp>
#include <heddle/detail/base/function_ref.hpp>
#include <heddle/detail/base/lease_list.hpp>
#include <heddle/detail/base/os.hpp>
#include <heddle/detail/base/pacer.hpp>
#include <heddle/detail/base/pool_registry.hpp>
#include <heddle/detail/base/spin.hpp>

namespace heddle::detail {

class carried_context;
class work_lane;
struct thread_context;

// See pool/submitter_mark.hpp.
struct alignas(cache_line) marked_pool {
  std::atomic<const void*> pool{nullptr};
};

// See memory/heap.hpp.
struct alignas(cache_line) heap_meter {
  std::atomic<std::ptrdiff_t> held{0};
  std::atomic<std::ptrdiff_t> peak{0};
  std::atomic<deadline::rep> next_trim{0};
};

// See carried_context.hpp. The caller owns the result.
using context_copier = carried_context* (*)();

struct thread_number {
  std::uint32_t value = 0;
};

struct process_state {
  thread_context& (*this_threads_context)() noexcept;
  pool_registry pools{};
  lease_list<marked_pool> marks{};
  lease_list<thread_number> numbers{};
  std::atomic<std::uint32_t> last_number{0};
  heap_meter heap{};
  std::atomic<context_copier> copy_context{nullptr};
};

// Each is a stack of objects that a thread is inside of; see thread_scope.hpp.
enum class scope_kind {
  pool,
  branch,
  trampoline,
  resume_submission,
  group_member,
  group_submission,
  asio_handler,
  permit,
  count
};

// What a thread is in the middle of. A thread that stands in for it takes a copy.
struct thread_role {
  work_lane* lane = nullptr;  // of the innermost fork-join call, unless a task has begun since
  void* scopes[static_cast<int>(scope_kind::count)]{};
  pool_number worker_of = no_pool;  // outlasts the worker, for its thread_local destructors
  int submissions_run_inline = 0;
  std::int32_t worker_index = -1;
};

// It has no destructor, so that it serves a thread's last destructors too.
struct thread_context {
  process_state* process = nullptr;
  thread_role role{};

  // Set while another library's thread-local state must be hidden from a task that runs inline.
  void (*run_isolated)(function_ref<void()> call) = nullptr;
  bool exit_is_suspended = false;  // see exceptions.hpp

  os::stack_range stack{};       // see stack.hpp
  std::uintptr_t task_base = 0;  // on a worker, the stack position of the running task or branch

  enum class cleanup : char { not_arranged, arranged, done } at_end = cleanup::not_arranged;
  lease_list<marked_pool>::node* mark = nullptr;
  lease_list<thread_number>::node* leased_number = nullptr;
  free_list blocks[5]{};
  const void* upcoming_block = nullptr;  // a guess at the one allocated several calls from now
  std::ptrdiff_t unmetered_bytes = 0;

  adaptive_spin spin{};
  crowd_backoff crowd{};
  pacer pace{};
  result_pacer results{};
  const void* resumed_on = nullptr;      // the pool to which this thread last posted a resumption
  const void* stealing_queue = nullptr;  // the one in which this thread owns a deque
  void* stealing_deque = nullptr;
  bool moodycamel_is_out_of_memory = false;
  static constexpr std::uint32_t no_hint = UINT32_MAX;
  std::uint32_t hazard_hint = no_hint;  // see queues/detail/hazard_table.hpp
  std::uint32_t shard_key = 0;          // see queues/sharded_queue.hpp

  // False if the thread must keep no mark and no blocks, since nobody would release them.
  bool arrange_cleanup() noexcept {
    if (at_end == cleanup::not_arranged && os::call_at_thread_end(this)) at_end = cleanup::arranged;
    return at_end == cleanup::arranged;
  }

  // A small number from 1 that no other live thread has. All that an earlier holder did is visible.
  std::uint32_t number() {
    if (leased_number == nullptr) [[unlikely]] {
      lease_number();
    }
    return leased_number->value;
  }

  [[gnu::cold, gnu::noinline]] void lease_number() {
    arrange_cleanup();  // without that, the number is never used again
    leased_number = process->numbers.lease();
    if (leased_number == nullptr) throw std::bad_alloc();
    if (leased_number->value != 0) return;
    leased_number->value = process->last_number.fetch_add(1, std::memory_order_relaxed) + 1;
  }

  void clean_up() noexcept {
    if (leased_number != nullptr) process->numbers.release(*std::exchange(leased_number, nullptr));
    at_end = cleanup::done;
    if (mark != nullptr) process->marks.release(*std::exchange(mark, nullptr));
    for (free_list& list : blocks) list.clear();
  }
};

// This copy's offer to the process, and its way to the context that was chosen.
class context_locator {
 public:
  static thread_context& get() noexcept {
    thread_context* const known = local.found;
    if (known == nullptr) [[unlikely]] {
      return find();
    }
    return *known;
  }

 private:
  struct per_thread {
    thread_context* found;
    thread_context offered;
  };

  [[gnu::cold, gnu::noinline]] static thread_context& find() noexcept {
    static constexpr os::process_hooks hooks{
        &offered, [](void* ending) { static_cast<thread_context*>(ending)->clean_up(); },
        [] { offered.pools.before_fork(); }, [] { offered.pools.after_fork_in_parent(); },
        [] { offered.pools.after_fork_in_child(); }};
    auto* const chosen = static_cast<process_state*>(os::process_wide_state(hooks));
    thread_context& context = chosen->this_threads_context();
    context.process = chosen;
    return *(local.found = &context);
  }

  static thread_context& offered_context() noexcept { return local.offered; }

  static inline constinit thread_local per_thread local{};
  static inline constinit process_state offered{offered_context};
};

inline thread_context& this_context() noexcept { return context_locator::get(); }
inline process_state& this_process() noexcept { return *this_context().process; }

// For running a task on top of another, whose thread-local state it must not take for its own.
template <class Call>
void call_isolated(const Call& call) noexcept {
  thread_context& context = this_context();
  const auto isolate = std::exchange(context.run_isolated, nullptr);
  isolate != nullptr ? isolate(call) : call();
  context.run_isolated = isolate;
}

}  // namespace heddle::detail
