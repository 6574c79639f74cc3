#include "primitives/lock.hpp"
#include "primitives/sleepers.hpp"

namespace heddle::explore::runtime {
namespace {

// The start of what pthread_barrier_init writes.
struct barrier_fields {
  unsigned arrived;
  unsigned round;
  unsigned parties;
};

}  // namespace

HEDDLE_EXPORT int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  HEDDLE_PASS_ON_OUTSIDE_RUN(pthread_barrier_wait, barrier);
  thread& self = *running;
  take_step(self, {op::arrive, barrier, HEDDLE_CALLER});
  location& at = use_sync_object(self);
  auto& fields = object_of<barrier_fields>(self);
  release(self, at.released);
  note_change(self);
  if (++fields.arrived < fields.parties) {
    sleep_on(self, barrier, {});
    return 0;
  }
  fields.arrived = 0;
  acquire(self, at.released);
  wake_sleepers(barrier, UINT_MAX, at.released);
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

}  // namespace heddle::explore::runtime
