// The hooks that tell of frames and of unseen code: from wrappers/gcc-plugin.cpp, and from clang's
// -finstrument-functions-after-inlining.

#include "engine/interpose.hpp"
#include "engine/unseen_calls.hpp"
#include "model/locals.hpp"
#include "translation/following.hpp"

namespace heddle::explore::runtime {
namespace {

bool is_recorded_stack(const thread* self, std::uintptr_t address) {
  return self != nullptr && !self->unrecorded_stack.contains(address) && self->owns(address);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): they must not meet a program's names
HEDDLE_EXPORT void __heddle_enter_frame(void* top, std::size_t may_grow) {
  if (!worker.knows_all_frames || !is_recorded_stack(running, number(top))) return;
  const std::uintptr_t bottom =
      may_grow != 0 ? space::stacks.share(running->id).begin : number(__builtin_dwarf_cfa());
  enter_frame(*running, {bottom, number(top) - bottom});
}

HEDDLE_EXPORT void __heddle_end_local(void* variable, std::size_t size) {
  if (!is_recorded_stack(observed, number(variable))) return;
  end_local(*observed, {number(variable), size}, HEDDLE_CALLER);
}

HEDDLE_EXPORT void __heddle_inline_assembly(void*, std::size_t) {
  if (observed != nullptr) note_unseen_place(unseen_kind::inline_assembly, HEDDLE_CALLER);
}

// Its call keeps the compiler from using the red zone, which __heddle_assembly would overwrite.
HEDDLE_EXPORT void __heddle_harmless_assembly(void*, std::size_t) {}

HEDDLE_EXPORT void __heddle_volatile_access(void*, std::size_t) {
  if (observed != nullptr) note_unseen_place(unseen_kind::volatile_access, HEDDLE_CALLER);
}

HEDDLE_EXPORT void __heddle_exempt_function(void*, std::size_t) {
  if (observed != nullptr) note_unseen_place(unseen_kind::exempt_function, HEDDLE_CALLER);
}

// It does not say how far the frame will grow.
HEDDLE_EXPORT void __cyg_profile_func_enter(void* function, void*) {
  if (running == nullptr) return;
  worker.knows_all_frames = false;
  worker.ran_clang_code = true;
  std::uintptr_t& return_address = static_cast<std::uintptr_t*>(__builtin_frame_address(0))[1];
  if (slot_without_assembly(return_address) == return_address) [[likely]]
    return;
  const_cast<volatile std::uintptr_t&>(return_address) =
      search_for_assembly(number(function), return_address);
}

HEDDLE_EXPORT void __cyg_profile_func_exit(void*, void* return_address) {
  const std::uintptr_t bottom = number(__builtin_dwarf_cfa());
  if (!is_recorded_stack(observed, bottom)) return;
  const std::uintptr_t top = *static_cast<std::uintptr_t*>(__builtin_frame_address(0));
  // Under -fomit-frame-pointer, that was no frame pointer.
  if (top < bottom || !observed->owns(top) || pointer_at<void*>(top)[1] != return_address) return;
  end_local(*observed, {bottom, top - bottom}, HEDDLE_CALLER);
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace heddle::explore::runtime
