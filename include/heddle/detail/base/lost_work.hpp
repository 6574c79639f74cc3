// A cancellation that no caller asked for by name: a shutdown has destroyed accepted work. Unlike
// other cancellations, it goes to `on_error` if nobody else sees it.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <utility>

#include <heddle/errors.hpp>

namespace heddle::detail {

class lost_work final : public cancelled_error {
 public:
  // Of the errors that share one, only the first is reported.
  using report_flag = std::shared_ptr<std::atomic<bool>>;

  // The text is a literal. If memory has run out, the result says that instead.
  [[gnu::cold, gnu::noinline]] static std::exception_ptr make(cancel_reason why, const char* text,
                                                              report_flag shared = {}) noexcept {
    try {
      return std::make_exception_ptr(lost_work(why, text, std::move(shared)));
    } catch (...) {
      return std::current_exception();
    }
  }

  const char* what() const noexcept override { return text_; }

  bool claim_report() const noexcept {
    return !is_reported_ || !is_reported_->exchange(true, std::memory_order_relaxed);
  }

 private:
  lost_work(cancel_reason why, const char* text, report_flag shared)
      : cancelled_error(why), text_(text), is_reported_(std::move(shared)) {}

  const char* text_;
  report_flag is_reported_;
};

}  // namespace heddle::detail
