#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace packmule {

/// Stands for one or more children that are owed the same changes. The caller numbers them.
using Audience = uint32_t;

/// For each of some rows, the audiences that it belongs to, in order.
class Members {
 public:
  std::span<const Audience> operator[](size_t row) const {
    return std::span(audiences_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }
  bool has(size_t row, Audience audience) const { return std::ranges::binary_search((*this)[row], audience); }

  void clear() {
    audiences_.clear();
    starts_.assign(1, 0);
  }

  /// To the next row, in any order.
  void add(std::span<const Audience> audiences) {
    for (const Audience audience : audiences) audiences_.push_back(audience);
  }

  void end_row() {
    if (const auto first = audiences_.begin() + static_cast<ptrdiff_t>(starts_.back());
        audiences_.end() - first > 1) {
      std::sort(first, audiences_.end());
      audiences_.erase(std::unique(first, audiences_.end()), audiences_.end());
    }
    starts_.push_back(audiences_.size());
  }

 private:
  std::vector<Audience> audiences_;
  std::vector<size_t> starts_ = {0};
};

}  // namespace packmule
