#pragma once

#include <vector>

#include "messages/message.hpp"
#include "model/world.hpp"
#include "store/tape.hpp"

namespace packmule {

/// A batch of the peer's, of which some or all has come.
struct ArrivingBatch {
  struct Hole {
    uint64_t from = 0;
    uint64_t to = 0;

    static auto fields(auto& self) { return std::tie(self.from, self.to); }
  };

  static ArrivingBatch expecting(const BatchHeader& header, Time now) {
    return {header, {{0, header.size}}, now};
  }

  /// Writes whatever of the piece is new, unless that would leave too many holes.
  void fill(StoreWriter& store, const Tape& tape, const Piece& piece);
  bool is_whole() const { return holes.empty(); }

  BatchHeader header;
  std::vector<Hole> holes;
  Time arrived;  ///< Its latest piece.

  static auto fields(auto& self) { return std::tie(self.header, self.holes, self.arrived); }
};

/// A clock that was set back must not keep a thing for ever.
inline bool has_aged(Time since, Time now, Duration age) { return std::chrono::abs(now - since) >= age; }

}  // namespace packmule
