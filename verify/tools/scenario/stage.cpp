#include "verify/tools/scenario/stage.hpp"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include <heddle/detail/base/os.hpp>

#include "verify/tools/scenario/broken.hpp"

namespace heddle::verify {

stage::stage(const scenario& planned, environment& surroundings)
    : plan(planned),
      where(surroundings),
      book(plan),
      answers(plan.threads.size()),
      tasks_(book.tasks.size()),
      threads_(book.threads.size()) {
  for (const auto& [number, task] : plan.tasks) {
    const auto holds = [](const operation& step) { return step.kind == op::hold || step.holds; };
    if (std::any_of(task.does.begin(), task.does.end(), holds)) holders_.push_back(number);
  }
  for_each_script(plan, [this](const script& steps) {
    for (const operation& step : steps) {
      for (int index = 0; uses_future(step.kind) && index < step.count; ++index) {
        data(step.task + index).future_is_used = true;
      }
    }
  });
  book.threads[0].phase = thread_phase::active;
}

options stage::pool_options() {
  const auto& given = plan.options;
  options settings{
      .core_workers = given.core,
      .max_workers = given.max,
      .queue_capacity = given.capacity,
      .keep_alive = std::chrono::microseconds(given.keep_alive_us),
      .on_full = make_policy(given.on_full),
      .core_timeout = given.core_timeout,
      .growth = given.growth,
      .thread_factory =
          [this](std::function<void()> body) { return start_worker(std::move(body)); },
      .on_error = [this](const std::exception_ptr& error) { note_error(error); },
      .on_terminated =
          [this] {
            terminated_ = true;
            audit([&] {
              return record_termination(
                  book, book.has_destroy ? std::nullopt : std::optional(pool->calls()->state()));
            });
            throw_if_hooks_do();
          }};
  if (given.hooks != hook_kind::none) {
    settings.before_task = [this] { call_hook(book.before_calls); };
    settings.after_task = [this](const std::exception_ptr&) { call_hook(book.after_calls); };
  }
  return settings;
}

rejection_policy stage::make_policy(policy rule) {
  if (rule < policy::handler_runs) return static_cast<rejection>(rule);
  return [this, rule](task work, reject_reason reason) {
    audit([&] { return check_refusal(book, reason); });
    this_thread_is.held_by = circumstances::holder::handler;
    if (rule == policy::handler_runs) detail::exception_of(work);
    work.reset();
    this_thread_is.held_by = circumstances::holder::pool;
  };
}

void stage::note_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const part_error&) {
    unseen([&] { ++book.part_errors_seen; });
  } catch (const rejected_error&) {
    // Only the tasks of a composing operation let one escape.
    if (book.unnumbered_tasks == 0) unseen([&] { ++book.errors_reported; });
  } catch (const detail::lost_work&) {
    // A shutdown has destroyed a composing operation's timers, strand tasks or handlers.
    unseen([&] {
      const bool has_cause = book.shutdown_called || book.destroy_called;
      if (!has_cause || book.unnumbered_tasks == 0) ++book.errors_reported;
    });
  } catch (...) {
    unseen([&] { ++book.errors_reported; });
  }
}

void stage::call_hook(relaxed<std::uint64_t>& calls) {
  unseen([&] { ++calls; });
  throw_if_hooks_do();
}

void stage::throw_if_hooks_do() {
  if (plan.options.hooks != hook_kind::throwing) return;
  unseen([&] { ++book.hook_throws; });
  throw task_error(-1);
}

std::thread stage::start_worker(std::function<void()> body) {
  const int start = unseen([&] { return ++book.starts - 1; });
  if (std::count(plan.failing_starts.begin(), plan.failing_starts.end(), start) != 0) {
    unseen([&] { ++book.failed_starts; });
    if (start % 2 != 0) return {};  // the other way to fail
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  }
  unseen([&] { ++book.live_workers; });
  auto counted_body = [this, start, work = std::move(body)]() mutable {
    this_thread_is = {.thread = limit::threads + start, .is_worker = true};
    work();
    work = nullptr;
    unseen([&] {
      --book.live_workers;
      ++book.clock;
    });
    if (book.has_destroy) ended_workers_.fetch_add(1, std::memory_order_release);
  };
  try {
    return std::thread(std::move(counted_body));
  } catch (const std::system_error&) {  // the system has run out of threads
    unseen([&] {
      --book.live_workers;
      ++book.failed_starts;
    });
    throw;
  }
}

// A pool that is destroyed on its own worker joins nobody.
void stage::await_detached_workers() {
  if (!book.has_destroy) return;
  const int started = unseen([&] { return book.starts - static_cast<int>(book.failed_starts); });
  // Acquire: from each worker's last step. An update, so that it reads the latest value.
  while (ended_workers_.fetch_add(0, std::memory_order_acquire) < started) {
    std::this_thread::yield();
  }
}

void stage::run_threads() {
  this_thread_is = {.thread = 0};
  actor first = actor_for(0);
  perform(plan.setup, first, nullptr);

  unseen([&] {
    for (thread_record& thread : book.threads) thread.phase = thread_phase::active;
  });
  std::vector<std::thread> others;
  others.reserve(threads_.size());
  for (std::size_t index = 1; index < threads_.size(); ++index) {
    others.emplace_back([this, index] { run_thread(index, actor_for(index)); });
  }
  first.owed_room = first.owed_room && others.empty();
  run_thread(0, first);
  for (std::thread& other : others) other.join();
}

stage::actor stage::actor_for(std::size_t thread) {
  return {book.threads[thread].doing, threads_[thread].signals, nullptr, &threads_[thread]};
}

void stage::run_thread(std::size_t index, actor self) {
  this_thread_is = {.thread = static_cast<int>(index)};
  where.line_up(threads_.size());
  if (index < plan.threads.size()) perform(plan.threads[index], self, &answers[index]);
  unseen([&] {
    book.threads[index].phase = thread_phase::finished;
    book.tick();
  });
}

int stage::run_task(int task, const std::stop_token& stop, bool intact) {
  if (this_thread_is.held_by == circumstances::holder::shutdown_now_caller) return task;
  const behaviour& planned = plan.task(task);
  task_record& record = book.task(task);
  activity* const host = innermost_activity;
  const bool sees_input = intact && data(task).input == task + 1;
  audit([&] {
    if (where.tracing()) where.note(fmt::format("task {} starts", task));
    if (host != nullptr) host->hosting = true;
    finding found = record_start(book, task, this_thread_is);
    if (found || sees_input) return found;
    return broken(invariant::captures_released, "task {} missed writes from before its submission",
                  task);
  });

  this_thread_is.has_run_a_task = true;
  // A handler holds only this task, and not the others that its success may cancel.
  const auto held_by = std::exchange(this_thread_is.held_by, circumstances::holder::pool);
  const circumstances outer = this_thread_is;
  this_thread_is.in_part = nullptr;
  this_thread_is.reposts = 0;
  this_thread_is.seated = outer.seated || held_by == circumstances::holder::pool;
  actor self{record.doing, data(task).signals, planned.stoppable ? &stop : nullptr};
  perform(planned.does, self, nullptr);
  this_thread_is = outer;

  data(task).output = task + 1;
  audit([&] {
    if (where.tracing() && planned.throws) where.note(fmt::format("task {} throws", task));
    if (host != nullptr) host->hosting = false;
    this_thread_is.since = book.clock;
    return record_end(book, task, stop.stop_requested());
  });
  if (planned.throws) throw task_error(task);
  return task;
}

void stage::release_task(int task) noexcept {
  if (plan.task(task).reenters) pool->calls()->stats();
  data(task).released = true;
  audit([&] { return record_release(book, task, this_thread_is); });
}

void stage::raise(signal_word& word, std::uint32_t flag) {
  const std::uint32_t before =
      unseen([&] { return word.bits.fetch_or(flag, std::memory_order_relaxed); });
  if ((before & signal_word::asleep) != 0) detail::os::wake(&word.bits);
}

void stage::await(signal_word& word, std::uint32_t flags) {
  for (;;) {
    const std::uint32_t seen = unseen([&] {
      return word.bits.fetch_or(signal_word::asleep, std::memory_order_relaxed) |
             signal_word::asleep;
    });
    if ((seen & flags) != 0) break;
    detail::os::sleep_on(word.bits, seen, std::chrono::nanoseconds::max());
  }
  unseen([&] {
    word.bits.fetch_and(~(signal_word::asleep | signal_word::resume), std::memory_order_relaxed);
  });
}

void stage::open_gate(int gate) {
  unseen([&] { book.gate_open[static_cast<std::size_t>(gate)] = true; });
  for (const int task : holders_) raise(data(task).signals, 1U << gate);
}

void stage::resume(std::size_t thread, bool has_room) {
  // Until it wakes, the thread must not look as if it had come to rest again.
  unseen([&] { book.threads[thread].doing.step = nullptr; });
  // Release: acquired in `await_resumption`.
  threads_[thread].at_rest.store(has_room ? room::some : room::none, std::memory_order_release);
  raise(threads_[thread].signals, signal_word::resume);
}

// Returns whether the pool had room. All that came to rest is then visible.
bool stage::await_resumption(thread_data& self) {
  await(self.signals, signal_word::resume);
  room told = room::untold;
  // The signal orders nothing, so it may be seen first.
  while (told == room::untold)
    told = self.at_rest.exchange(room::untold, std::memory_order_acquire);
  return told == room::some;
}

void stage::fail(const violation& found) {
  if (failing_.test_and_set(std::memory_order_relaxed)) return;
  failure_ = found;
  failed_.store(true, std::memory_order_release);
  where.fail(found);
}

finding stage::failure() const {
  return failed_.load(std::memory_order_acquire) ? failure_ : std::nullopt;
}

}  // namespace heddle::verify
