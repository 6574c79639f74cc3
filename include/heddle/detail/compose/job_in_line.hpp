// The jobs that wait for a limit's permit, and the awaiter that puts a coroutine in line.
#pragma once

#include <coroutine>
#include <cstddef>
#include <utility>

#include <heddle/detail/compose/coroutine.hpp>
#include <heddle/detail/compose/limit.hpp>

namespace heddle::detail {

// Until it starts, the job depends on whatever holds the permits, so a worker that waits for it
// runs that. Any one permit will do, which also ends the help when the job is done.
class place_in_line : public dependent {
 public:
  // For a claimed job of a limit.
  static place_in_line& leave(job& claimed) noexcept {
    auto& place = static_cast<place_in_line&>(*claimed.as_dependent());
    place.seal();
    return place;
  }

  listener* coroutine = nullptr;  // to be resumed in place of a call
  bool keeps_permit = false;

 protected:
  explicit place_in_line(const limit& home) noexcept : home_(&home) {}

 private:
  job* source_at(std::size_t index) const noexcept final { return home_->source_at(index); }
  bool needs_every_source() const noexcept final { return false; }
  bool shares_source() const noexcept final { return true; }

  void help_directly(bool is_racing) noexcept final {
    if (!is_racing) limit::refuse_endless_wait(home_, self());
  }

  const limit* const home_;
};

template <class F>
class job_in_line final : public callable_job<F>,
                          public place_in_line,
                          public in_blocks<job_in_line<F>> {
 public:
  template <class Source>
  job_in_line(limit& home, Source&& callable)
      : callable_job<F>(home, home.origin(), nullptr, std::forward<Source>(callable)),
        place_in_line(home) {}

  dependent* as_dependent() noexcept override { return this; }
  job& self() noexcept override { return *this; }
};

class limit_awaiter : public resumer<listener> {
 public:
  enum class goal { run, permit };

  limit_awaiter(limit& home, goal wanted) noexcept : home_(&home), goal_(wanted) {}
  limit_awaiter(const limit_awaiter& other) noexcept : limit_awaiter(*other.home_, other.goal_) {}

  bool await_ready() const noexcept { return false; }

  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    remember(coroutine, home_->origin());
    return join_line();
  }

  // A job that got its turn is still running, and one that is done has failed.
  void await_resume() {
    const job_ref<> place = std::move(place_);
    if (place && place->is_done()) place->take_outcome();
  }

 protected:
  limit* home_;

 private:
  // False if there is no need to.
  bool join_line();

  goal goal_;
  job_ref<> place_;
};

}  // namespace heddle::detail
