#include <string>

#include <gtest/gtest.h>

#include "src/files/bounded_json.hpp"

namespace heddle::files {
namespace {

constexpr json_limits small{
    .mebibytes = 2, .depth = 3, .values = 8, .keys = 3, .keys_per_object = 2};

std::string refusal_of(const std::string& text) {
  try {
    const auto document = parse_bounded(text, small);
    EXPECT_EQ(document, nlohmann::json::parse(text));
    return "";
  } catch (const input_error& error) {
    return error.what();
  }
}

TEST(bounded_json, takes_each_limit_and_refuses_one_more) {
  EXPECT_EQ(refusal_of(R"({"a": [1, [2]]})"), "");
  EXPECT_EQ(refusal_of(R"({"a": [1, [2, 3, []]]})"), "a[1][2]: is nested more than 3 deep");
  EXPECT_EQ(refusal_of(R"([{}, [], "", -1, 2.5, null, true])"), "");
  EXPECT_EQ(refusal_of("[{}, {}, {}, {}, {}, {}, {}, {}]"), "it has more than 8 values");
  EXPECT_EQ(refusal_of(R"([{"a": 1, "b": 2}, {"a": 3}])"), "");
  EXPECT_EQ(refusal_of(R"([{"a": 1, "b": 2}, {"a": 3, "b": 4}])"), "it has more than 3 keys");
  EXPECT_EQ(refusal_of(R"([0, {"a": 1, "b": 2, "c": 3}])"), "[1]: has more than 2 keys");
}

TEST(bounded_json, limits_a_string_and_a_gap) {
  const std::string most((1 << 20) - 1, ' ');
  const std::string refusal =
      "line 1: a string, or the gap between two, is over the limit of 1 MiB";
  EXPECT_EQ(refusal_of("[\"" + most + "\", 1]"), "");
  EXPECT_EQ(refusal_of("[\"" + most + " \", 1]"), refusal);
  EXPECT_EQ(refusal_of("[\"\\\"" + most + "\", 1]"), refusal);
  EXPECT_EQ(refusal_of(std::string(2 << 20, '\n')), refusal);
}

TEST(bounded_json, streams_the_leading_strings_of_one_list) {
  std::string taken;
  const streamed_list list{"a", [&](const std::string& each) {
                             if (each != "!") taken += each;
                             return each != "!";
                           }};
  EXPECT_EQ(parse_bounded(R"({"b": ["w"], "a": ["x", "y", "!", "z"]})", small, list).dump(),
            R"({"a":["!","z"],"b":["w"]})");
  EXPECT_EQ(taken, "xy");
  EXPECT_THROW(parse_bounded(R"({"a": ["x"], "a": ["y"]})", small, list), input_error);
  EXPECT_THROW(parse_bounded(R"({"a": ["", "", "", "", "", "", ""]})", small, list), input_error);
}

TEST(bounded_json, stops_reading_an_endless_file) {
  EXPECT_THROW(read_bounded("/dev/zero", small.mebibytes), input_error);
}

}  // namespace
}  // namespace heddle::files
