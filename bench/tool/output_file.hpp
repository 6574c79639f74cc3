#pragma once

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

namespace heddle::bench {

// A file that is known to be writable before a long run, and is written as a draft, so that a
// mistyped or interrupted run keeps what was there. With an empty path it is nothing.
class output_file {
 public:
  explicit output_file(const std::string& path) : path_(path), draft_(path) {
    if (path.empty()) return;
    std::error_code unreadable;  // Then it cannot be written either.
    const auto present = std::filesystem::symlink_status(path, unreadable);
    if (!exists(present) || is_regular_file(present)) draft_ += ".part";
    if (!std::ofstream(draft_, std::ios::app)) throw std::invalid_argument("cannot write " + path);
  }

  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  ~output_file() {
    if (draft_ != path_) std::remove(draft_.c_str());
  }

  explicit operator bool() const { return !path_.empty(); }
  const std::string& draft() const { return draft_; }

  void keep() const {
    if (draft_ != path_) std::filesystem::rename(draft_, path_);
    if (*this) std::fprintf(stderr, "Saved %s\n", path_.c_str());
  }

  void write(const std::string& text) const {
    if (!(std::ofstream(draft_) << text << std::flush)) {
      throw std::runtime_error("cannot write " + path_);
    }
    keep();
  }

 private:
  std::string path_;
  std::string draft_;
};

}  // namespace heddle::bench
