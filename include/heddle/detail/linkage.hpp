// The parts of the pool that no template argument changes are compiled once, into the library. A
// program that is instrumented, or whose standard library has another layout, compiles its own.
#pragma once

#include <version>

#ifndef HEDDLE_INLINE_CORE
#ifdef __has_feature
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer) || \
    __has_feature(memory_sanitizer)
#define HEDDLE_INLINE_CORE 1
#endif
#endif

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__) || defined(_GLIBCXX_DEBUG) || \
    !defined(_GLIBCXX_USE_CXX11_ABI) || !_GLIBCXX_USE_CXX11_ABI
#define HEDDLE_INLINE_CORE 1
#endif
#endif

// The library's copies are inline too, so that a program's own take their place in the link.
#ifdef HEDDLE_BUILDS_CORE
#define HEDDLE_CORE [[gnu::used]] inline
#else
#define HEDDLE_CORE inline
#endif
