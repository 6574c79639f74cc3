#include "primitives/lock.hpp"

namespace heddle::explore::runtime {
namespace {

constexpr int destroyed_mutex = -1;  // as glibc marks it

int type_of(const pthread_mutex_t& mutex) { return mutex.__data.__kind & 3; }

// These types have a defined answer to a second lock, and to an unlock by another thread.
bool checks_owner(const pthread_mutex_t& mutex) {
  return type_of(mutex) == PTHREAD_MUTEX_RECURSIVE || type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK;
}

bool can_take_mutex(const thread& self) {
  const auto& mutex = object_of<pthread_mutex_t>(self);
  return mutex.__data.__owner == 0 ||
         (mutex.__data.__owner == owner_tag(self) && checks_owner(mutex));
}

location& use_mutex(thread& self, const pthread_mutex_t* mutex) {
  location& at = use_sync_object(self, mutex);
  if (mutex->__data.__kind == destroyed_mutex) {
    fail_on_object(verdict::use_after_free, mutex, "a mutex is used after it was destroyed");
  }
  return at;
}

constexpr int spin_lock_free = 1;  // on x86-64

bool can_take_spin_lock(const thread& self) { return object_of<int>(self) == spin_lock_free; }

int take_spin_lock(pthread_spinlock_t* lock, patience limit, const void* pc) {
  thread& self = *running;
  if (const int error = attempt(self, {op::lock, lock, pc}, can_take_spin_lock, limit))
    return error;
  acquire(self, use_sync_object(self).released);
  *lock = 0;
  recheck(lock);
  note_no_change(self);
  return 0;
}

}  // namespace

// Locking and unlocking count as no change, so that polling under a lock is seen to be a spin.
int lock_mutex(pthread_mutex_t* mutex, patience limit, const void* pc) {
  thread& self = *running;
  if (const int error = attempt(self, {op::lock, mutex, pc}, can_take_mutex, limit)) return error;
  acquire(self, use_mutex(self, mutex).released);
  note_no_change(self);
  if (mutex->__data.__owner != 0 && type_of(*mutex) == PTHREAD_MUTEX_ERRORCHECK) {
    return limit.waits ? EDEADLK : EBUSY;
  }
  mutex->__data.__owner = owner_tag(self);
  ++mutex->__data.__count;
  recheck(mutex);
  return 0;
}

int release_mutex(thread& self, pthread_mutex_t* mutex) {
  location& at = use_mutex(self, mutex);
  if (mutex->__data.__owner != owner_tag(self)) {
    if (checks_owner(*mutex)) return EPERM;
    fail_on_object(verdict::lock_misuse, mutex, "a thread unlocks a mutex that it does not hold");
  }
  if (--mutex->__data.__count != 0) return 0;
  mutex->__data.__owner = 0;
  release(self, at.released);
  recheck(mutex);
  return 0;
}

HEDDLE_EXPORT int pthread_mutex_init(pthread_mutex_t* mutex,
                                     const pthread_mutexattr_t* attributes) noexcept {
  check_lifetime_event(mutex, HEDDLE_CALLER);
  return HEDDLE_REAL(pthread_mutex_init)(mutex, attributes);
}

HEDDLE_EXPORT int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_mutex_destroy, mutex);
  if (mutex->__data.__kind == destroyed_mutex) {
    fail_on_object(verdict::double_free, mutex, "a mutex is destroyed twice");
  }
  if (mutex->__data.__owner != 0) {
    fail_on_object(verdict::lock_misuse, mutex, "a mutex is destroyed while it is locked");
  }
  check_lifetime_event(mutex, HEDDLE_CALLER);
  mutex->__data.__kind = destroyed_mutex;
  return 0;
}

HEDDLE_EXPORT int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_mutex_lock, mutex);
  return lock_mutex(mutex, {}, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_mutex_trylock, mutex);
  return lock_mutex(mutex, no_waiting, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* until) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_mutex_timedlock, mutex, until);
  return lock_mutex(mutex, {.until = until}, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                                          const timespec* until) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_mutex_clocklock, mutex, clock, until);
  return lock_mutex(mutex, {.clock = clock, .until = until}, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_mutex_unlock, mutex);
  thread& self = *running;
  take_step(self, {op::unlock, mutex, HEDDLE_CALLER});
  note_no_change(self);
  return release_mutex(self, mutex);
}

HEDDLE_EXPORT int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_spin_lock, lock);
  return take_spin_lock(lock, {}, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_spin_trylock, lock);
  return take_spin_lock(lock, no_waiting, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_spin_unlock, lock);
  thread& self = *running;
  take_step(self, {op::unlock, lock, HEDDLE_CALLER});
  release(self, use_sync_object(self).released);
  *lock = spin_lock_free;
  recheck(lock);
  note_no_change(self);
  return 0;
}

}  // namespace heddle::explore::runtime
