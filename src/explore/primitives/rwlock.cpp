#include "primitives/lock.hpp"

namespace heddle::explore::runtime {
namespace {

bool can_read_lock(const thread& self) {
  return object_of<pthread_rwlock_t>(self).__data.__cur_writer == 0;
}

bool can_write_lock(const thread& self) {
  return can_read_lock(self) && object_of<pthread_rwlock_t>(self).__data.__readers == 0;
}

int take_rwlock(pthread_rwlock_t* lock, op kind, patience limit, const void* pc) {
  thread& self = *running;
  const bool writes = kind == op::lock;
  if (const int error =
          attempt(self, {kind, lock, pc}, writes ? can_write_lock : can_read_lock, limit)) {
    return error;
  }
  const location& at = use_sync_object(self);
  acquire(self, at.released);
  if (writes) {
    acquire(self, at.shared_released);
    lock->__data.__cur_writer = owner_tag(self);
  } else {
    ++lock->__data.__readers;
  }
  recheck(lock);
  note_no_change(self);
  return 0;
}

}  // namespace

#define HEDDLE_RWLOCK_CALLS(mode, kind)                                                       \
  HEDDLE_EXPORT int pthread_rwlock_##mode##lock(pthread_rwlock_t* lock) noexcept {            \
    HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_rwlock_##mode##lock, lock);                            \
    return take_rwlock(lock, kind, {}, HEDDLE_CALLER);                                        \
  }                                                                                           \
  HEDDLE_EXPORT int pthread_rwlock_try##mode##lock(pthread_rwlock_t* lock) noexcept {         \
    HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_rwlock_try##mode##lock, lock);                         \
    return take_rwlock(lock, kind, no_waiting, HEDDLE_CALLER);                                \
  }                                                                                           \
  HEDDLE_EXPORT int pthread_rwlock_timed##mode##lock(pthread_rwlock_t* lock,                  \
                                                     const timespec* until) noexcept {        \
    HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_rwlock_timed##mode##lock, lock, until);                \
    return take_rwlock(lock, kind, {.until = until}, HEDDLE_CALLER);                          \
  }                                                                                           \
  HEDDLE_EXPORT int pthread_rwlock_clock##mode##lock(pthread_rwlock_t* lock, clockid_t clock, \
                                                     const timespec* until) noexcept {        \
    HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_rwlock_clock##mode##lock, lock, clock, until);         \
    return take_rwlock(lock, kind, {.clock = clock, .until = until}, HEDDLE_CALLER);          \
  }

HEDDLE_RWLOCK_CALLS(rd, op::lock_shared)
HEDDLE_RWLOCK_CALLS(wr, op::lock)

HEDDLE_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_rwlock_unlock, lock);
  thread& self = *running;
  take_step(self, {op::unlock, lock, HEDDLE_CALLER});
  location& at = use_sync_object(self);
  if (lock->__data.__cur_writer == owner_tag(self)) {
    lock->__data.__cur_writer = 0;
    release(self, at.released);
  } else if (lock->__data.__readers != 0) {
    --lock->__data.__readers;
    release(self, at.shared_released);
  } else {
    fail_on_object(verdict::lock_misuse, lock,
                   "a thread unlocks a shared mutex that it does not hold");
  }
  recheck(lock);
  note_no_change(self);
  return 0;
}

}  // namespace heddle::explore::runtime
