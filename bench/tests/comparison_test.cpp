#include "bench/harness/comparison.hpp"

#include <gtest/gtest.h>

#include "bench/harness/metrics.hpp"
#include "bench/harness/placement.hpp"
#include "bench/harness/statistics.hpp"

namespace heddle::bench {
namespace {

constexpr double near_ns = 50;
constexpr double far_ns = 200;

sample run_of(const std::string& contender, const metric& shown, double value, double before_ns,
              double after_ns) {
  return {
      "job",
      contender,
      contender == "ours" ? role::default_backend : role::peer,
      {{shown.counter, value}, {probe_before_counter, before_ns}, {probe_after_counter, after_ns}}};
}

sample rate_of(const std::string& contender, double millions, double probe_ns) {
  return run_of(contender, task_rate, millions * 1e6, probe_ns, probe_ns);
}

std::string first_table(const std::vector<sample>& samples) {
  const auto text = format_comparison(samples);
  return text.substr(0, text.find("\n\n") + 1);
}

TEST(comparison, sets_medians_against_the_best_peer_within_each_placement) {
  EXPECT_EQ(first_table({rate_of("ours", 900, near_ns), rate_of("ours", 100, near_ns),
                         rate_of("ours", 90, near_ns), rate_of("ours", 12, far_ns),
                         rate_of("p", 5, near_ns), rate_of("p", 4, far_ns),
                         rate_of("q", 10, near_ns), rate_of("q", 2, far_ns)}),
            "Million tasks a second (more is better)\n"
            "workload  cores  ours     p     q   lead\n"
            "job        near   100  5.00  10.0  10.0x\n"
            "job         far  12.0  4.00  2.00  3.00x\n");
}

TEST(comparison, shows_a_slower_latency_as_a_loss) {
  EXPECT_EQ(first_table({run_of("ours", tail_latency, 40, 0, 0),
                         run_of("p", tail_latency, 20, 0, 0), run_of("q", tail_latency, 80, 0, 0)}),
            "Microseconds, p99 (less is better)\n"
            "workload  cores  ours     p     q   lead\n"
            "job         any  40.0  20.0  80.0  0.50x\n");
}

TEST(comparison, gives_no_lead_where_a_peer_has_no_run) {
  const std::vector samples{rate_of("ours", 100, near_ns), rate_of("p", 5, near_ns),
                            run_of("q", task_rate, 50e6, near_ns, far_ns)};
  EXPECT_EQ(first_table(samples),
            "Million tasks a second (more is better)\n"
            "workload  cores  ours     p  q  lead\n"
            "job        near   100  5.00  -\n");
  EXPECT_NE(format_comparison(samples).find("1 of 3 runs are left out"), std::string::npos);
}

TEST(placement, tells_a_move_from_noise) {
  EXPECT_EQ(classify_placement(40, 65), placement::near);
  EXPECT_EQ(classify_placement(250, 195), placement::far);
  EXPECT_EQ(classify_placement(65, 195), placement::moved);
  EXPECT_EQ(classify_placement(195, 65), placement::moved);
  EXPECT_EQ(classify_placement(0, 0), placement::unprobed);
}

TEST(statistics, quantiles_interpolate) {
  EXPECT_DOUBLE_EQ(median({7}), 7);
  EXPECT_DOUBLE_EQ(median({4, 1, 2, 100}), 3);
  EXPECT_DOUBLE_EQ(quantile({100, 0}, 0.99), 99);
}

}  // namespace
}  // namespace heddle::bench
