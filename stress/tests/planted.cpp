// heddle-stress over a pool with the fault that the first argument names.
#include <chrono>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <thread>
#include <utility>

#include "stress/stress.hpp"

namespace {

std::string_view planted;
int unguarded = 0;
int* volatile last_allocation = nullptr;

void do_harm() {
  if (planted == "race") ++unguarded;
  if (planted == "leak") last_allocation = new int(0);  // and so loses the one before
  if (planted == "overflow") unguarded += std::numeric_limits<int>::max();
  if (planted == "crash") std::abort();
}

[[noreturn]] void never_return() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

[[noreturn]] void churn_workers(const heddle::verify::executor_calls& pool) {
  pool.set_keep_alive(std::chrono::seconds(0));
  pool.set_core_timeout(true);
  for (;;) pool.prestart();
}

class harmful_pool final : public heddle::verify::subject {
 public:
  explicit harmful_pool(std::unique_ptr<subject> pool) : pool_(std::move(pool)) {}

  void execute(heddle::task work) override {
    if (planted == "stuck-submitter") never_return();
    if (planted == "endless-churn") churn_workers(*calls());
    pool_->execute([inner = std::move(work)]() mutable {
      inner();
      do_harm();
    });
  }

  void destroy() override {
    if (planted == "stuck-destructor") never_return();
    pool_->destroy();
  }

  heddle::verify::pool_view view() const override { return pool_->view(); }
  heddle::queue_order order() const override { return pool_->order(); }
  heddle::verify::executor_calls* calls() override { return pool_->calls(); }

 private:
  std::unique_ptr<subject> pool_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  planted = argv[1];
  return heddle::stress::run_tool(argc - 1, argv + 1, [](const auto& plan, auto settings) {
    return std::make_unique<harmful_pool>(heddle::verify::make_subject(plan, std::move(settings)));
  });
}
