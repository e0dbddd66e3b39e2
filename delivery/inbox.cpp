#include "delivery/inbox.hpp"

#include <algorithm>

namespace packmule {
namespace {

struct Hole {
  uint64_t from = 0;
  uint64_t to = 0;

  static auto fields(auto& self) { return std::tie(self.from, self.to); }
};

struct ArrivingBatch {
  BatchHeader header;
  std::vector<Hole> holes;

  static auto fields(auto& self) { return std::tie(self.header, self.holes); }
};

using ArrivingBatches = Shelf<ShelfName::arriving_batches, ArrivingBatch>;

}  // namespace

Tape tape_of(LinkId link, BatchNumber arrived) {
  return Tape(store_key(ShelfName::arriving_bytes, link, arrived));
}

bool store_piece(StoreWriter& store, LinkId link, const Piece& piece) {
  const BatchNumber number = piece.batch.id.number;
  auto batch =
      ArrivingBatches::get(store, link, number).value_or(ArrivingBatch{piece.batch, {{0, piece.batch.size}}});
  if (batch.header != piece.batch) return false;
  std::vector<Hole> remaining;
  for (const Hole hole : batch.holes) {
    const uint64_t from = std::max(hole.from, piece.offset);
    const uint64_t to = std::min(hole.to, piece.offset + piece.bytes.size());
    if (from >= to) {
      remaining.push_back(hole);
      continue;
    }
    tape_of(link, number).write(store, from, piece.bytes.substr(from - piece.offset, to - from));
    if (hole.from < from) remaining.push_back({hole.from, from});
    if (to < hole.to) remaining.push_back({to, hole.to});
  }
  batch.holes = std::move(remaining);
  ArrivingBatches::put(store, batch, link, number);
  return true;
}

std::vector<BatchHeader> whole_batches(const StoreReader& store, LinkId link, BatchNumber applied) {
  std::vector<BatchHeader> batches;
  for (BatchNumber next = applied.next();; next = next.next()) {
    const auto batch = ArrivingBatches::get(store, link, next);
    if (!batch || !batch->holes.empty()) return batches;
    batches.push_back(batch->header);
  }
}

std::vector<Span> missing_spans(const StoreReader& store, LinkId link, BatchNumber applied, size_t most) {
  std::vector<Span> missing;
  Place reached = Place::after(applied);
  for (const ArrivingBatch& batch : ArrivingBatches::all(store, link)) {
    const BatchNumber number = batch.header.id.number;
    if (number <= applied) continue;
    add_span(missing, {reached, {number, 0}});
    for (const Hole hole : batch.holes)
      add_span(missing, {{number, hole.from}, batch.header.place_at(hole.to)});
    reached = Place::after(number);
  }
  add_span(missing, {reached, Place::never()});
  missing.resize(std::min(missing.size(), most));
  return missing;
}

void forget_arrivals(StoreWriter& store, LinkId link, BatchNumber up_to) {
  while (const auto batch = ArrivingBatches::first(store, link)) {
    const BatchNumber number = batch->header.id.number;
    if (number > up_to) break;
    ArrivingBatches::erase(store, link, number);
    tape_of(link, number).erase(store);
  }
}

}  // namespace packmule
