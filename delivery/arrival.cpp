#include "delivery/arrival.hpp"

namespace packmule {

void ArrivingBatch::fill(StoreWriter& store, const Tape& tape, const Piece& piece) {
  constexpr size_t most_holes = 10'000;
  std::vector<Hole> remaining;
  for (const Hole hole : holes) {
    const uint64_t from = std::max(hole.from, piece.offset);
    const uint64_t to = std::min(hole.to, piece.offset + piece.bytes.size());
    if (from >= to || (holes.size() >= most_holes && hole.from < from && to < hole.to)) {
      remaining.push_back(hole);
      continue;
    }
    tape.write(store, from, piece.bytes.substr(from - piece.offset, to - from));
    if (hole.from < from) remaining.push_back({hole.from, from});
    if (to < hole.to) remaining.push_back({to, hole.to});
  }
  holes = std::move(remaining);
}

}  // namespace packmule
