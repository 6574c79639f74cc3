#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace heddle::explore::runtime {

// Maps hashes to small levels in 8 bytes each, and stops growing at a limit, so that a search of
// any length runs in bounded memory. An absent hash has level 0.
class hash_table {
 public:
  explicit hash_table(std::size_t slot_limit) : slot_limit_(slot_limit) {}

  unsigned level(std::uint64_t hash) { return slot_for(hash) & level_mask; }
  bool is_full() const { return size_ * 2 >= slot_limit_; }

  // False if the level was already as high. A full table forgets a new hash.
  bool raise(std::uint64_t hash, unsigned level) {
    std::uint64_t& slot = slot_for(hash);
    if ((slot & level_mask) >= level) return false;
    if (slot == 0 && is_full()) return true;
    size_ += slot == 0;
    slot = (hash & ~level_mask) | level;
    if (size_ * 2 > slots_.size()) grow();
    return true;
  }

  void clear() {
    slots_.assign(slots_.size(), 0);
    size_ = 0;
  }

 private:
  static constexpr std::uint64_t level_mask = 0xff;

  std::uint64_t& slot_for(std::uint64_t hash) {
    for (std::size_t index = hash >> 8;; ++index) {
      std::uint64_t& slot = slots_[index & (slots_.size() - 1)];
      if (slot == 0 || (slot ^ hash) <= level_mask) return slot;
    }
  }

  void grow() {
    const auto old = std::exchange(slots_, std::vector<std::uint64_t>(slots_.size() * 2));
    for (const std::uint64_t slot : old) {
      if (slot != 0) slot_for(slot) = slot;
    }
  }

  std::vector<std::uint64_t> slots_ = std::vector<std::uint64_t>(512);
  std::size_t size_ = 0;
  std::size_t slot_limit_;
};

}  // namespace heddle::explore::runtime
