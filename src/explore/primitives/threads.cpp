#include <unwind.h>

#include <cstring>

#include "engine/lifecycle.hpp"
#include "primitives/lock.hpp"

namespace heddle::explore::runtime {
namespace {

thread& thread_of(pthread_t handle) {
  if (!space::stacks.contains(handle) || space::stacks.owner(handle) >= run.thread_count) {
    refuse_call("a thread that was started outside the run");
  }
  return threads[space::stacks.owner(handle)];
}

bool has_finished(const thread& self) {
  return object_of<thread>(self).state == thread_state::finished;
}

int join_thread(pthread_t handle, void** result, patience limit, const void* pc) {
  thread& self = *running;
  thread& target = thread_of(handle);
  if (&target == &self) return EDEADLK;
  if (target.detached) return EINVAL;
  if (const int error = attempt(self, {op::join, &target, pc}, has_finished, limit)) return error;
  target.detached = true;
  acquire(self, target.clock.view());
  note_change(self);
  if (result != nullptr) *result = target.argument;
  return 0;
}

key_value* find_key(pthread_key_t key) {
  key_value* slot = running->keys;
  while (slot != nullptr && slot->key != key) slot = slot->next;
  return slot;
}

}  // namespace

HEDDLE_EXPORT int pthread_create(pthread_t* handle, const pthread_attr_t* attributes,
                                 void* (*entry)(void*), void* argument) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_create, handle, attributes, entry, argument);
  if (observed == nullptr) refuse_call("starting a thread in an unobserved scope or a hook");
  thread& self = *running;
  take_step(self, {op::spawn, nullptr, HEDDLE_CALLER});
  thread& child = create_thread(entry, argument);
  int detach_state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &detach_state);
  child.detached = detach_state == PTHREAD_CREATE_DETACHED;
  child.clock.join(self.clock.view());
  advance_clock(self);
  note_change(self);
  if (worker.tracing) trace_other_thread(child);
  *handle = child.context.tls;
  return 0;
}

HEDDLE_EXPORT int pthread_join(pthread_t handle, void** result) {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_join, handle, result);
  return join_thread(handle, result, {}, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_tryjoin_np(pthread_t handle, void** result) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_tryjoin_np, handle, result);
  return join_thread(handle, result, no_waiting, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_timedjoin_np(pthread_t handle, void** result, const timespec* until) {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_timedjoin_np, handle, result, until);
  return join_thread(handle, result, {.until = until}, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_clockjoin_np(pthread_t handle, void** result, clockid_t clock,
                                       const timespec* until) {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_clockjoin_np, handle, result, clock, until);
  return join_thread(handle, result, {.clock = clock, .until = until}, HEDDLE_CALLER);
}

HEDDLE_EXPORT int pthread_detach(pthread_t handle) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_detach, handle);
  return std::exchange(thread_of(handle).detached, true) ? EINVAL : 0;
}

HEDDLE_EXPORT void pthread_exit(void* result) {
  if (running == nullptr) HEDDLE_REAL(pthread_exit)(result);
  const auto at_each_frame = [](int, _Unwind_Action actions, _Unwind_Exception_Class,
                                _Unwind_Exception*, _Unwind_Context*, void* returned) {
    if ((actions & _UA_END_OF_STACK) != 0) finish_thread(*running, returned);
    return _URC_NO_REASON;
  };
  _Unwind_ForcedUnwind(make_for_run<_Unwind_Exception>(), at_each_frame, result);
  finish_thread(*running, result);
}

HEDDLE_EXPORT int pthread_setname_np(pthread_t handle, const char* name) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_setname_np, handle, name);
  const std::size_t size = std::strlen(name) + 1;
  if (size > sizeof(thread::name)) return ERANGE;
  std::memcpy(thread_of(handle).name, name, size);
  return 0;
}

HEDDLE_EXPORT int pthread_getname_np(pthread_t handle, char* name, std::size_t size) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_getname_np, handle, name, size);
  if (size < sizeof(thread::name)) return ERANGE;
  std::memcpy(name, thread_of(handle).name, sizeof(thread::name));
  return 0;
}

HEDDLE_EXPORT int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept {
  const int error = HEDDLE_REAL(pthread_key_create)(key, destructor);
  if (error == 0) key_destructors[*key] = destructor;
  return error;
}

HEDDLE_EXPORT int pthread_key_delete(pthread_key_t key) noexcept {
  for (const thread& each : all_threads()) {
    for (key_value* slot = each.keys; slot != nullptr; slot = slot->next) {
      if (slot->key == key) slot->value = nullptr;
    }
  }
  return HEDDLE_REAL(pthread_key_delete)(key);
}

HEDDLE_EXPORT void* pthread_getspecific(pthread_key_t key) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_getspecific, key);
  const key_value* slot = find_key(key);
  return slot != nullptr ? slot->value : nullptr;
}

HEDDLE_EXPORT int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_setspecific, key, value);
  if (key >= max_keys) return EINVAL;
  key_value* slot = find_key(key);
  if (slot == nullptr) slot = running->keys = make_for_run<key_value>(running->keys, key, nullptr);
  slot->value = const_cast<void*>(value);
  return 0;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's name
HEDDLE_EXPORT int __cxa_thread_atexit_impl(void (*destructor)(void*), void* object, void* module) {
  HEDDLE_PASS_ON_OUTSIDE_RUN(__cxa_thread_atexit_impl, destructor, object, module);
  exit_handler*& list = running->tls_destructors;
  list = make_for_run<exit_handler>(list, destructor, object);
  return 0;
}

}  // namespace heddle::explore::runtime
