// Runs part of a test in a forked child.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>

#include <gtest/gtest.h>

namespace heddle::contract {

// The child repeats none of the parent's output, and is killed if it hangs.
inline pid_t fork_child() {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) alarm(50);
  return child;
}

// The child's exit status, or 128 more than a signal's number.
inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// It is 1 if an expectation failed in the child.
inline int status_of_child(const std::function<void()>& body) {
  const pid_t child = fork_child();
  if (child == 0) {
    body();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  return status_of(child);
}

}  // namespace heddle::contract
