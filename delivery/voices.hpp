// Each answer that a child gives to a new epoch starts a voice, which its messages name. After a restore the
// old voice falls silent. If another speaks in the middle of the present one's time, there are two sites.
#pragma once

#include <algorithm>
#include <optional>

#include "model/ids.hpp"

namespace packmule {

class Voices {
 public:
  /// `date` is by the child's clock.
  void hear(BatchId voice, uint64_t date) {
    if (voice.number > present_.number || (voice.number == present_.number && !present_.token)) {
      *this = {};
      present_ = voice;
      first_ = last_ = date;
    } else if (voice == present_) {
      first_ = std::min(first_, date);
      last_ = std::max(last_, date);
    } else if (present_.token && date > first_) {
      stranger_ = std::min(stranger_.value_or(date), date);
    }
  }

  /// Pays no heed to any voice before the one that this batch will start.
  void start_afresh(BatchNumber answer) {
    *this = {};
    present_.number = answer;
  }

  /// Whether one more word from the present voice would show that there are two.
  bool is_in_doubt() const { return stranger_.has_value(); }
  bool are_two() const { return stranger_ && *stranger_ < last_; }

  static auto fields(auto& self) { return std::tie(self.present_, self.first_, self.last_, self.stranger_); }

 private:
  BatchId present_;
  uint64_t first_ = 0;
  uint64_t last_ = 0;
  std::optional<uint64_t> stranger_;  // The earliest date of another voice since `first_`.
};

}  // namespace packmule
