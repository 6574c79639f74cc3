// The state that an executor and its workers share. Its functions are defined by topic, in the
// files named below; pool_on.hpp adds the queue.
//
// The queue is open exactly while the pool is running and has a live worker. So a push that
// succeeds needs no undoing: a worker will reach it, or `shutdown_now` will. The common submission
// and the workers' loop take no lock. All else happens under `mutex_`, and user code never does.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

#include <heddle/detail/cpu.hpp>
#include <heddle/detail/job.hpp>
#include <heddle/detail/linkage.hpp>
#include <heddle/detail/pacer.hpp>
#include <heddle/detail/seat.hpp>
#include <heddle/detail/small_task.hpp>
#include <heddle/detail/state_word.hpp>
#include <heddle/detail/wait_list.hpp>
#include <heddle/options.hpp>
#include <heddle/statistics.hpp>
#include <heddle/task.hpp>

namespace heddle::detail {

struct worker_limits;

struct alignas(writer_spacing) worker : waiter {
  seat place;
  adaptive_spin spin;
  chain_pacer pace;
  bool is_searcher = false;
  std::thread thread;  // the pool's mutex

  // Whoever starts or wakes the worker may bring it a task.
  event delivered;
  task delivery;
  bool expects_delivery = true;
};

class pool : public job_owner, public std::enable_shared_from_this<pool> {
 public:
  pool(options&& settings, bool preallocates);
  virtual ~pool();

  // quick_push.hpp and admission.hpp. A task that is not taken stays with the caller; `post`
  // destroys a small one.
  template <class Self, class Task>
  static bool try_push_quickly(Self& self, Task& work);
  template <class Self>
  static void post(Self& self, task& work);
  template <class Self>
  static void post(Self& self, const small_task& work);
  bool try_admit(task& work, deadline limit);
  bool admit_or_apply_policy(task& work, deadline limit);  // false if `block` reached the limit

  // fates.hpp
  void drop(task& work, cancel_reason reason) noexcept;
  void finish_cancelling(job& claimed, cancel_reason reason) noexcept final;
  void run_for_waiter(job& claimed, seat& place) noexcept final;
  statistics stats() const;

  // worker_set.hpp
  std::size_t prestart();
  void resize(std::int64_t core, std::int64_t max);
  void set_keep_alive(timeout span);
  void set_core_timeout(bool on);
  void swap_policy(rejection_policy& other);
  options current_options() const;

  // lifecycle.hpp
  bool wait_idle(deadline limit);
  void shutdown() noexcept;
  std::vector<task> shutdown_now();
  bool await_termination(deadline limit);
  void close_down() noexcept;

  const state_word& word() const noexcept { return word_; }

  virtual bool queue_push(task& work) = 0;
  // The fields of a small_task, which would itself be passed in memory.
  virtual void post_small(const task_operations* operations, small_task::bytes callable,
                          priority urgency) = 0;

 protected:
  using lock_type = std::unique_lock<std::mutex>;

  virtual std::optional<task> queue_pop() noexcept = 0;
  virtual std::optional<task> queue_evict() noexcept = 0;
  virtual std::size_t queue_size() const noexcept = 0;
  virtual void queue_close() noexcept = 0;
  virtual void queue_reopen() noexcept = 0;
  // Calls `work` with the queue and a consumer for it.
  virtual void serve(worker& self) noexcept = 0;

  template <class Queue, class Consumer>
  void work(worker& self, const Queue& queue, Consumer& source) noexcept;

  [[gnu::cold]] void admit_small(const task_operations* operations, small_task::bytes callable,
                                 priority urgency);

  std::size_t capacity() const noexcept { return capacity_; }

 private:
  struct submission;
  class visit;
  friend class shared_loop;

  // quick_push.hpp
  template <class Self, class Task>
  static bool push(Self& self, Task& work);
  bool is_understaffed() const noexcept;
  bool needs_searcher() const noexcept;
  void signal_work() noexcept;

  // admission.hpp
  bool admit(submission& attempt);
  void hand_off(lock_type& lock, task& work) noexcept;
  bool has_room() const noexcept;
  void await_room(submission& attempt, deadline limit);
  bool run_on_submitter(task& work) noexcept;
  void evict_oldest() noexcept;
  [[noreturn]] void reject(const submission& attempt);

  // worker_set.hpp
  bool start_worker(lock_type& lock, std::size_t limit, task* first, std::exception_ptr& error);
  void run_worker(worker& self, std::uint64_t number) noexcept;
  std::ptrdiff_t unattended_tasks() const noexcept;
  [[gnu::cold]] void replenish() noexcept;
  [[gnu::cold]] bool try_leave(lock_type& lock, worker& self, deadline idle_since) noexcept;
  deadline expiry(deadline idle_since) const noexcept;
  template <class Change>
  void reconfigure(Change change);
  void set_limits(worker_limits limits) noexcept;
  void set_queue_open(bool open) noexcept;
  void note_change() noexcept;

  // worker_loop.hpp
  bool is_recalled() const noexcept;
  void run(task& work, seat& place) noexcept;
  void run_claimed(job& claimed, seat& place, std::uint32_t reference) noexcept;
  template <class Body>
  std::exception_ptr run_body(seat& place, Body body) noexcept;
  template <class Hook, class... Arguments>
  void call_hook(const Hook& hook, const Arguments&... arguments) noexcept;
  bool claim_entry(job& entry) noexcept;

  // idle_workers.hpp
  enum class next_step { take_tasks, leave };
  void set_searcher(worker& self, bool searching) noexcept;
  void end_search(worker& self) noexcept;
  [[gnu::cold]] void wake_searcher() noexcept;
  void wake_all_workers() noexcept;
  next_step await_work(worker& self) noexcept;
  void run_delivery(worker& self) noexcept;

  // fates.hpp
  void hand_back(task& work, std::vector<task>& unrun) noexcept;
  void count(cancel_reason reason) noexcept;
  void unseat(seat& place) noexcept;
  [[gnu::cold]] void report(const std::exception_ptr& error) noexcept;

  // lifecycle.hpp
  bool is_own_thread() const noexcept;
  bool is_idle() const noexcept;
  void settle(lock_type& lock) noexcept;

  // Constant, but for keep_alive, core_timeout, on_full and the worker limits: mutex_.
  options options_;
  const std::size_t capacity_;
  const bool eager_;
  const bool has_task_hooks_;
  const std::uint64_t number_;
  std::stop_source stop_;  // requested by `shutdown_now`
  const std::stop_token stop_token_ = stop_.get_token();

  // Read for each task; written under mutex_.
  alignas(writer_spacing) state_word word_;
  std::atomic<std::size_t> core_{0};
  std::atomic<std::size_t> max_{0};
  std::atomic<std::size_t> full_staff_{0};  // from this many workers on, a submission starts none
  wait_list sleepers_;                      // workers
  wait_list blocked_;                       // submitters that wait for room

  // Idle workers that are awake, or have been woken. See idle_workers.hpp.
  alignas(writer_spacing) std::atomic<std::size_t> searchers_{0};

  // Fates that are rare enough to share a counter.
  alignas(writer_spacing) std::atomic<std::uint64_t> rejected_{0};
  std::atomic<std::uint64_t> discarded_{0};
  std::atomic<std::uint64_t> cancelled_{0};
  std::atomic<std::uint64_t> handed_back_{0};
  std::atomic<std::uint64_t> hook_errors_{0};
  std::atomic<std::int64_t> dead_entries_{0};  // queued, but their job was claimed by another

  mutable std::mutex mutex_;  // guards all below
  bool queue_open_ = false;
  std::uint64_t changes_ = 0;  // counts the events after which a refused task should try again
  std::size_t live_workers_ = 0;
  std::size_t largest_workers_ = 0;
  std::size_t visitors_ = 0;     // seated threads other than workers
  std::size_t idle_starts_ = 0;  // starts under way that bring no task
  std::uint64_t starts_ = 0;
  std::uint64_t failed_starts_ = 0;
  intrusive_list<seat> seats_;
  seat departed_;            // the counts of those who have left
  wait_list start_waiters_;  // submitters that wait for another's start to succeed or fail
  wait_list idle_waiters_;
  wait_list termination_waiters_;
  std::thread last_retired_;  // it joins the one before it

  [[gnu::visibility("default")]] static inline constinit std::atomic<std::uint64_t> pools_built{0};
  // Outlasts the worker's seat, for the sake of its thread_local destructors.
  [[gnu::visibility("default")]] static inline constinit thread_local std::uint64_t pool_served = 0;
};

}  // namespace heddle::detail
