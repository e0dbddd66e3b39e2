// When the two ends' histories no longer fit, the parent opens a new epoch, in which both streams start
// again. Its batches are numbered above those of every earlier epoch, so numbers compare across them.
#pragma once

#include "model/ids.hpp"

namespace packmule {

constexpr int batch_bits = 44;
constexpr uint32_t most_epochs = 1U << 19;

struct Epoch {
  uint32_t count = 0;
  Token token;  ///< A restored parent may use a count again.

  /// What its first batch follows, in either direction.
  BatchId start() const { return {{uint64_t{count} << batch_bits}, token}; }
  bool operator==(const Epoch&) const = default;
  static auto fields(auto& self) { return std::tie(self.count, self.token); }
};

constexpr uint32_t epoch_of(BatchNumber batch) { return static_cast<uint32_t>(batch.value >> batch_bits); }

constexpr uint64_t number_in_epoch(BatchNumber batch) { return batch.value % (uint64_t{1} << batch_bits); }

/// Whether it is the first batch of an epoch that is not the first: a parent's opening, or a child's answer.
constexpr bool begins_epoch(BatchNumber batch) { return epoch_of(batch) > 0 && number_in_epoch(batch) == 1; }

}  // namespace packmule
