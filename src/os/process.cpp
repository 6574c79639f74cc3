// How the copies of heddle in one process find each other. An executable exports no symbols unless
// it is linked to, so each copy carries an ELF note instead, which leads to its `heddle_shared`.
#include <heddle/detail/base/os.hpp>

#include <pthread.h>

namespace heddle::detail::os {

struct shared_record {
  void* state;
  pthread_key_t thread_end;
  bool has_thread_end;
};

}  // namespace heddle::detail::os

extern "C" {
[[gnu::used, gnu::visibility("hidden")]] heddle::detail::os::shared_record* heddle_shared = nullptr;
}

#if defined(__linux__)

#include <dlfcn.h>
#include <link.h>

#include <cstring>

// A program that lacks it cannot unload anything either.
#pragma weak dlsym

// The note's type is the `layout_version`: copies whose versions differ share nothing.
#define HEDDLE_LAYOUT_VERSION 5
#define HEDDLE_QUOTE(text) #text
#define HEDDLE_TEXT_OF(macro) HEDDLE_QUOTE(macro)
asm(R"(.pushsection .note.heddle, "a", %note
       .balign 4
       .long 7, 4, )" HEDDLE_TEXT_OF(HEDDLE_LAYOUT_VERSION) R"(
       .asciz "heddle"
       .balign 4
       .long heddle_shared - .
       .popsection)");

namespace heddle::detail::os {
namespace {

constexpr std::uint32_t layout_version = HEDDLE_LAYOUT_VERSION;

struct search {
  shared_record** first = nullptr;  // in the order of loading
  shared_record* found = nullptr;
  const char* own_module = "";  // an executable has no name
};

void search_notes(const char* module, const char* note, const char* end, std::size_t alignment,
                  search& result) {
  const auto padded = [&](std::size_t size) { return (size + alignment - 1) & ~(alignment - 1); };
  for (ElfW(Nhdr) header; note + sizeof(header) <= end;) {
    std::memcpy(&header, note, sizeof(header));
    const char* name = note + sizeof(header);
    const char* content = note + padded(sizeof(header) + header.n_namesz);
    note = content + padded(header.n_descsz);
    if (note > end || header.n_type != layout_version || header.n_namesz != sizeof("heddle") ||
        std::strcmp(name, "heddle") != 0) {
      continue;
    }
    std::int32_t distance = 0;
    std::memcpy(&distance, content, sizeof(distance));
    auto** shared = reinterpret_cast<shared_record**>(const_cast<char*>(content) + distance);
    if (shared == &heddle_shared) result.own_module = module;
    if (result.first == nullptr) result.first = shared;
    if (result.found == nullptr) result.found = __atomic_load_n(shared, __ATOMIC_ACQUIRE);
  }
}

search search_modules() noexcept {
  search result;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* so_far) {
        for (int index = 0; index < module->dlpi_phnum; ++index) {
          const ElfW(Phdr)& segment = module->dlpi_phdr[index];
          if (segment.p_type != PT_NOTE) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives it so
          const auto* notes = reinterpret_cast<const char*>(module->dlpi_addr + segment.p_vaddr);
          search_notes(module->dlpi_name, notes, notes + segment.p_memsz,
                       segment.p_align == 8 ? 8 : 4, *static_cast<search*>(so_far));
        }
        return 0;
      },
      &result);
  return result;
}

// Naming `dlopen` would make the link of a static program warn.
void keep_loaded(const char* module) noexcept {
  if (*module == '\0' || &dlsym == nullptr) return;
  if (const auto open = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen"))) {
    open(module, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

}  // namespace
}  // namespace heddle::detail::os

#else

namespace heddle::detail::os {
namespace {

struct search {
  shared_record** first = nullptr;
  shared_record* found = nullptr;
  const char* own_module = "";
};

search search_modules() noexcept { return {}; }
void keep_loaded(const char* /*module*/) noexcept {}

}  // namespace
}  // namespace heddle::detail::os

#endif

namespace heddle::detail::os {
namespace {

shared_record* choose(const process_hooks& hooks) noexcept {
  auto [first, chosen, own_module] = search_modules();
  if (chosen == nullptr) {
    static shared_record own{hooks.state, {}, false};
    own.has_thread_end = pthread_key_create(&own.thread_end, hooks.at_thread_end) == 0;
    pthread_atfork(hooks.before_fork, hooks.after_fork_in_parent, hooks.after_fork_in_child);
    keep_loaded(own_module);
    // Copies that get here at the same time settle it in the first one's variable.
    if (first == nullptr || __atomic_compare_exchange_n(first, &chosen, &own, false,
                                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
      chosen = &own;
    }
  }
  __atomic_store_n(&heddle_shared, chosen, __ATOMIC_RELEASE);
  return chosen;
}

}  // namespace

void* process_wide_state(const process_hooks& own) noexcept {
  static const shared_record* const chosen = choose(own);
  return chosen->state;
}

bool call_at_thread_end(void* argument) noexcept {
  const shared_record* shared = __atomic_load_n(&heddle_shared, __ATOMIC_ACQUIRE);
  return shared != nullptr && shared->has_thread_end &&
         pthread_setspecific(shared->thread_end, argument) == 0;
}

}  // namespace heddle::detail::os
