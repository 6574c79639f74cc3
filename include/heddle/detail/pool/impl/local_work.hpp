#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <heddle/detail/pool/guest.hpp>

namespace heddle::detail {

HEDDLE_CORE local_work::local_work(pool& host) noexcept : host_(host) { reserve_lanes(1); }

HEDDLE_CORE void local_work::reserve_lanes(std::size_t count) noexcept {
  if (reserved_.load(std::memory_order_relaxed) >= count) return;
  reserved_.fetch_add(1, std::memory_order_relaxed);
  if (lane_list::node* const fresh = lanes_.lease_new()) lane_list::release(*fresh);
}

HEDDLE_CORE work_lane* local_work::lease() noexcept {
  work_lane* const lane = host_.is_inherited() ? nullptr : lanes_.lease();
  if (lane == nullptr) return nullptr;
  lane->host = &host_;
  leased_.fetch_add(1);  // before P, so that S2 looks at the lanes
  return lane;
}

HEDDLE_CORE void local_work::lease_for(worker& self) noexcept {
  self.lane = lease();
  if (self.lane != nullptr) self.lane->lock.set_owner(self.context);
}

HEDDLE_CORE void local_work::release(work_lane& lane) noexcept {
  leased_.fetch_sub(1, std::memory_order_relaxed);
  lane_list::release(static_cast<lane_list::node&>(lane));
}

HEDDLE_CORE void local_work::release_lane(worker& self) noexcept {
  HEDDLE_ASSERT(!has_own_task(self));
  if (self.lane == nullptr) return;
  self.lane->lock.set_owner(nullptr);
  release(*std::exchange(self.lane, nullptr));
}

// Each lane once, beginning after that one, so that thieves spread out.
template <class Visit>
bool local_work::any_lane(work_lane* after, Visit visit) const noexcept {
  lane_list::node* const first = lanes_.first();
  lane_list::node* const start =
      after != nullptr ? static_cast<lane_list::node*>(after)->next : first;
  for (lane_list::node* each = start; each != nullptr; each = each->next) {
    if (visit(*each)) return true;
  }
  for (lane_list::node* each = first; each != start; each = each->next) {
    if (visit(*each)) return true;
  }
  return false;
}

HEDDLE_CORE void local_work::with_lane(function_ref<void()> call) {
  work_lane* lane = nullptr;
  const branch* const scope = branch::current(host_);
  worker* const self = as_worker(pool_scope::find(&host_));
  if (self != nullptr) {
    lane = lane_of(*self);
  } else if (scope != nullptr && scope->outer_lane() != nullptr &&
             scope->outer_lane()->host == &host_) {
    lane = scope->outer_lane();
  }
  // One of the callables may destroy the executor.
  const std::shared_ptr<pool> keep_alive = lane == nullptr ? host_.shared_from_this() : nullptr;
  work_lane* const leased = lane == nullptr ? lease() : nullptr;
  std::optional<lane_list::node> unlisted;  // nobody steals from it
  if (lane == nullptr) lane = leased != nullptr ? leased : &unlisted.emplace();
  lane->host = &host_;
  lane->host_without_context = has_context_hook() ? nullptr : &host_;

  lane->begin_call(scope != nullptr ? scope->call_began() : clock::now(), self == nullptr);
  fork_stack::root root{scope};
  root.context.save(host_.number());
  lane->forks.enter(root);
  work_lane*& current = this_context().role.lane;
  const scope_exit restore([&, outer = std::exchange(current, lane)] {
    current = outer;
    lane->forks.leave(root);
    if (leased != nullptr) release(*leased);
  });
  call();
}

HEDDLE_CORE void local_work::share_forks(work_lane& own) noexcept {
  own.forks.share();
  // audit: the stack's lock orders this too; see `help_or_wait`
  if (sleeping_waiters_.load() != 0) own.forks.notify_waiters();
  if (!host_.idle.are_sleepers_in_reserve()) host_.idle.signal_work();
  if (host_.workers.may_grow_for_forks() && host_.idle.count() == 0) host_.workers.recruit(true);
}

inline void local_work::announce_task() noexcept {
  host_.idle.signal_work();
  if (host_.workers.is_understaffed() && host_.idle.count() == 0) host_.workers.recruit(false);
}

HEDDLE_CORE void local_work::call_for_workers() noexcept {
  if (leased_.load() == 0) return;
  if (host_.idle.needs_searcher() && has_work(!host_.idle.are_sleepers_in_reserve())) {
    return host_.idle.signal_work();
  }
  const bool for_forks = host_.workers.may_grow_for_forks();
  const bool for_tasks = host_.workers.is_understaffed();
  if ((!for_forks && !for_tasks) || host_.idle.count() != 0) return;
  if (for_tasks && has_tasks()) {
    host_.workers.recruit(false);
  } else if (for_forks && has_forks()) {
    host_.workers.recruit(true);
  }
}

HEDDLE_CORE bool local_work::looks_nonempty(bool counts_forks) const noexcept {
  return is_in_use() && any_lane(nullptr, [=](work_lane& lane) {
           return (counts_forks && lane.forks.looks_nonempty()) ||
                  (lane.may_have_task() && lane.has_task());
         });
}

HEDDLE_CORE bool local_work::has_work(bool counts_forks) noexcept {
  return leased_.load() != 0 && (has_tasks() || (counts_forks && has_forks()));
}

HEDDLE_CORE std::size_t local_work::outside_calls_since(deadline time) const noexcept {
  std::size_t calls = 0;
  const bool has_older_fork = any_lane(nullptr, [&](const work_lane& lane) {
    if (lane.call_began() <= time) return lane.forks.looks_nonempty();
    calls += lane.is_outsiders() ? 1 : 0;
    return false;
  });
  return has_older_fork ? 0 : calls;
}

HEDDLE_CORE bool local_work::has_forks() noexcept {
  return any_lane(nullptr, [](work_lane& lane) { return lane.forks.has_fork(); });
}

HEDDLE_CORE bool local_work::has_tasks() noexcept {
  return any_lane(nullptr, [](work_lane& lane) { return lane.has_task(); });
}

HEDDLE_CORE local_work::theft local_work::steal_task(work_lane* own, bool exact) noexcept {
  theft loot;
  any_lane(own, [&](work_lane& lane) {
    if ((exact || lane.may_have_task()) &&
        lane.with_a_task([&](local_queue& queue) { loot.task = queue.take_oldest(); })) {
      loot.victim = &lane;
    }
    return loot.victim != nullptr;
  });
  return loot;
}

HEDDLE_CORE local_work::theft local_work::steal_member(const event_count& awaited, work_lane* own,
                                                       bool exact) noexcept {
  theft loot;
  const auto take_from = [&](local_queue& queue) {
    if (!branch::suits(queue.scope, &awaited)) return false;
    loot.task = queue.take_oldest();
    if (loot.task == nullptr) loot.member = queue.claim_queued_member();
    return loot.task != nullptr || loot.member != nullptr;
  };
  any_lane(own, [&](work_lane& lane) {
    if (&lane != own && (exact || lane.has_groups()) && lane.any_queue(take_from))
      loot.victim = &lane;
    return loot.victim != nullptr;
  });
  return loot;
}

// A theft costs the owner about this long, so a call that is over by then does better alone.
HEDDLE_CORE bool local_work::is_too_young(const work_lane& lane) noexcept {
  constexpr std::chrono::nanoseconds age{is_checked_build ? 0 : 1'500};
  return lane.forks.looks_nonempty() && lane.call_began() > clock::now() - age;
}

// The more forks stand above the oldest, the more work that one is likely to be. It pays to take
// the largest first, since a thread that waits in a join can take only some.
HEDDLE_CORE work_lane* local_work::fullest_lane(work_lane* own) const noexcept {
  work_lane* fullest = nullptr;
  std::size_t most = 0;
  int candidates = 16;
  any_lane(own, [&](work_lane& lane) {
    const std::size_t forks = lane.forks.size();
    if (forks > most) {
      fullest = &lane;
      most = forks;
    }
    return forks != 0 && --candidates == 0;
  });
  return fullest;
}

HEDDLE_CORE local_work::theft local_work::steal_fork(const event_count* awaited, work_lane* own,
                                                     fork_stack::effort how) noexcept {
  theft loot;
  work_lane* const best = awaited == nullptr ? fullest_lane(own) : nullptr;
  const auto take_from = [&](work_lane& lane) {
    if (&lane == own || (awaited == nullptr && is_too_young(lane))) return false;
    loot.fork = lane.forks.steal(awaited, &lane == best ? fork_stack::effort::insist : how);
    if (loot.fork.frame != nullptr) loot.victim = &lane;
    return loot.victim != nullptr;
  };
  if (best == nullptr || !take_from(*best)) any_lane(own, take_from);
  return loot;
}

// Tasks are for workers only.
HEDDLE_CORE local_work::theft local_work::steal(const event_count* awaited, const worker* self,
                                                work_lane* own, bool exact) noexcept {
  using effort = fork_stack::effort;
  theft loot = steal_fork(awaited, own, effort::glance);
  if (!loot && self != nullptr) {
    loot = awaited != nullptr ? steal_member(*awaited, own, exact) : steal_task(own, exact);
  }
  return loot ? loot : steal_fork(awaited, own, exact ? effort::exact : effort::insist);
}

inline void local_work::run(local_task& taken, participant& self) noexcept {
  if (host_.word.state() >= run_state::stop) return taken.drop_locally(cancel_reason::handed_back);
  taken.run_locally(self);
}

// A theft may leave forks that their owner has told nobody of, so every thief passes the word on.
HEDDLE_CORE void local_work::run_stolen(const theft& loot, worker* self) noexcept {
  if (self != nullptr) self->doing.store(activity::running, std::memory_order_relaxed);
  if (self != nullptr && self->is_searcher) {
    host_.idle.end_search(*self);
  } else if (loot.fork.frame != nullptr) {
    call_for_workers();
  }
  if (loot.task != nullptr) return run(*loot.task, *self);
  if (loot.member != nullptr) return host_.run_for_waiter(*job_ref<>(loot.member), *self);

  // audit: as in `share_forks`
  if (sleeping_waiters_.load() != 0) loot.victim->forks.notify_waiters();
  if (self != nullptr) task_observer::note_gap(*self);
  fork_frame& frame = *loot.fork.frame;
  {
    const fork_stack::root& origin = *loot.fork.origin;
    const branch scope(host_, frame.stolen.waiter, origin.scope, loot.victim->call_began());
    const context_scope carried = origin.context.lend(host_.number());
    frame.stolen.error = exception_of([&] { frame.call(frame); });
  }
  frame.stolen.waiter.finish();
}

HEDDLE_CORE bool local_work::run_own_newest(worker& self) noexcept {
  if (!has_own_task(self)) return false;
  local_queue& own = self.lane->coroutines;
  std::unique_lock lock(self.lane->lock);
  local_task* const newest = own.take_newest();
  lock.unlock();
  if (newest == nullptr) return false;
  self.doing.store(activity::running, std::memory_order_relaxed);
  run(*newest, self);
  return true;
}

HEDDLE_CORE bool local_work::run_task_in_turn(worker& self) noexcept {
  const fairness::turn turn = self.turns.next();
  if (turn == fairness::turn::newest && run_own_newest(self)) return true;
  // Another worker's tasks and the backlog take turns.
  const bool steals =
      turn != fairness::turn::outside && !std::exchange(self.has_just_stolen, false);
  const theft loot = steals ? steal_task(self.lane, false) : theft{};
  self.has_just_stolen = static_cast<bool>(loot);
  if (loot) run_stolen(loot, &self);
  return static_cast<bool>(loot);
}

HEDDLE_CORE bool local_work::run_any(worker& self) noexcept {
  if (run_own_newest(self)) return true;
  const theft loot = steal(nullptr, &self, self.lane, false);
  if (loot) run_stolen(loot, &self);
  return static_cast<bool>(loot);
}

HEDDLE_CORE void local_work::help_or_wait(event_count& awaited, function_ref<bool()> has_news,
                                          deadline limit) noexcept {
  thread_context& context = this_context();
  worker* const self = as_worker(pool_scope::find(&host_));
  work_lane* own = self != nullptr ? self->lane : context.role.lane;
  if (own != nullptr && own->host != &host_) own = nullptr;
  // What it would run might not fit, and the thread that has that work will get to it.
  const bool helps = !is_stack_deep(context);

  theft loot;
  unsigned looks = 0;
  const auto is_ready = [&] {
    if (has_news()) return true;
    // A look takes the locks of busy threads.
    if (helps && looks++ % 8 == 0) loot = steal(&awaited, self, own, false);
    return static_cast<bool>(loot);
  };
  if (!context.spin.spin(is_ready, limit)) {
    // audit: enlist, then look; the look takes the lock under which new work is shared
    sleeping_waiters_.fetch_add(1);
    const event_count::ticket ticket = awaited.prepare_wait();
    if (helps) loot = steal(&awaited, self, own, true);
    if (!loot && !has_news()) awaited.wait(ticket, limit);
    sleeping_waiters_.fetch_sub(1, std::memory_order_relaxed);
    context.spin.woke();
  }
  if (!loot) return;
  // A worker now waits for this thread, which must therefore run the tasks that it waits for.
  std::optional<guest> visitor;
  if (self == nullptr) visitor.emplace(host_.shared_from_this());
  call_isolated([&] { run_stolen(loot, self); });
}

HEDDLE_CORE std::exception_ptr local_work::join(fork_frame& frame) noexcept {
  event_count& waiter = frame.stolen.waiter;
  const auto is_finished = [&] { return waiter.is_finished(); };
  while (!is_finished()) help_or_wait(waiter, is_finished);
  std::exception_ptr error = std::move(frame.stolen.error);
  std::destroy_at(&frame.stolen);
  return error;
}

// A task is added under its queue's lock, and only while the pool is running.
HEDDLE_CORE void local_work::drop_all() noexcept {
  while (const theft loot = steal_task(nullptr, true)) {
    loot.task->drop_locally(cancel_reason::handed_back);
  }
}

HEDDLE_CORE void local_work::detach(branch& orphan) noexcept {
  orphan.clear_links();
  any_lane(nullptr, [](work_lane& lane) {
    lane.forks.pass_through_lock();
    lane.any_queue([](local_queue& /*first*/) { return true; });
    return false;
  });
}

}  // namespace heddle::detail
