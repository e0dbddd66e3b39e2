#include "delivery/inbox.hpp"

namespace packmule {
namespace {

/// Moves `received` over all that has arrived without a gap.
void note_received(const StoreReader& store, LinkId link, Stream& stream) {
  bool has_early = false;
  ArrivingBatches::each_from(store, link, stream.received.batch, [&](const ArrivingBatch& batch) {
    has_early = batch.header.id.number > stream.received.batch;
    if (has_early) return false;
    if (batch.is_whole()) {
      stream.received = Place::after(batch.header.id.number);
    } else {
      stream.received.offset = batch.holes.front().from;
      has_early = batch.holes.front().to < batch.header.size;
    }
    return !has_early;
  });
  if (!has_early) stream.early_bytes = 0;
}

}  // namespace

void ArrivingBatches::drop(StoreWriter& store, LinkId link, BatchNumber number) {
  erase(store, link, number);
  tape_of(link, number).erase(store);
}

Tape tape_of(LinkId link, BatchNumber arrived) {
  return Tape(store_key(ShelfName::arriving_bytes, link, arrived));
}

bool has_arrived(const StoreReader& store, LinkId link, BatchId batch) {
  const auto known = ArrivingBatches::get(store, link, batch.number);
  return known && known->header.id == batch;
}

bool make_room(uint64_t& held, const Piece& piece) {
  constexpr uint64_t most_held = uint64_t{16} << 30;
  constexpr uint64_t least_counted = 16U << 10;
  if (held >= most_held) return false;
  held += std::max<uint64_t>(piece.bytes.size(), least_counted);
  return true;
}

bool store_piece(StoreWriter& store, LinkId link, Stream& stream, const Piece& piece, Time now) {
  const BatchNumber number = piece.batch.id.number;
  auto batch = ArrivingBatches::get(store, link, number).value_or(ArrivingBatch::expecting(piece.batch, now));
  if (batch.header != piece.batch) return false;
  if (batch.is_whole()) return true;
  stream.received = std::max(stream.received, Place::after(stream.awaited_after().number));
  const bool is_early = Place{number, piece.offset} > stream.received;
  if (is_early && !make_room(stream.early_bytes, piece)) return true;  // It will be asked for again.
  batch.fill(store, tape_of(link, number), piece);
  batch.arrived = now;
  ArrivingBatches::put(store, batch, link, number);
  if (!is_early) note_received(store, link, stream);
  return true;
}

std::vector<BatchHeader> whole_batches(const StoreReader& store, LinkId link, BatchNumber applied) {
  std::vector<BatchHeader> batches;
  for (BatchNumber next = applied.next();; next = next.next()) {
    const auto batch = ArrivingBatches::get(store, link, next);
    if (!batch || !batch->is_whole()) return batches;
    batches.push_back(batch->header);
  }
}

std::vector<Span> missing_spans(const StoreReader& store, LinkId link, BatchNumber applied, size_t most) {
  std::vector<Span> missing;
  Place reached = Place::after(applied);
  ArrivingBatches::each_from(store, link, applied.next(), [&](const ArrivingBatch& batch) {
    const BatchNumber number = batch.header.id.number;
    add_span(missing, {reached, {number, 0}});
    for (const auto hole : batch.holes)
      add_span(missing, {{number, hole.from}, batch.header.place_at(hole.to)});
    reached = Place::after(number);
    return missing.size() <= most;
  });
  add_span(missing, {reached, Place::never()});
  missing.resize(std::min(missing.size(), most));
  return missing;
}

void forget_arrivals(StoreWriter& store, LinkId link, BatchNumber up_to) {
  while (const auto batch = ArrivingBatches::first(store, link)) {
    if (batch->header.id.number > up_to) break;
    ArrivingBatches::drop(store, link, batch->header.id.number);
  }
}

void free_arrivals(StoreWriter& store, LinkId link, Stream& stream, Duration keep, Time now) {
  while (const auto batch = ArrivingBatches::first(store, link)) {
    if (batch->header.id.number > stream.applied.number || !has_aged(batch->arrived, now, keep)) break;
    ArrivingBatches::drop(store, link, batch->header.id.number);
    stream.forgotten_arrival = batch->header.id;
  }
}

}  // namespace packmule
