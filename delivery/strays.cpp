#include "delivery/strays.hpp"

#include "delivery/inbox.hpp"

namespace packmule {
namespace {

/// With no number, it stands for all the batches of a scan.
struct Closed {
  BatchId batch;
  Time since;

  static auto fields(auto& self) { return std::tie(self.batch, self.since); }
};

using ClosedStrays = Shelf<ShelfName::closed_strays, Closed>;

bool is_known(const StoreReader& store, LinkId link, const Stream& stream, BatchId batch) {
  if (const auto kept = ArrivingBatches::get(store, link, batch.number))
    return kept->header.id == batch && kept->is_whole();
  // A copy of the peer may go on in an epoch that has ended.
  const BatchId forgotten = stream.forgotten_arrival;
  return batch == forgotten ||
         (batch.number < forgotten.number && epoch_of(batch.number) == epoch_of(forgotten.number));
}

}  // namespace

bool is_closed_stray(const StoreReader& store, LinkId link, BatchId batch) {
  return ClosedStrays::get(store, link, batch.token, BatchNumber()) ||
         ClosedStrays::get(store, link, batch.token, batch.number);
}

Tape tape_of_stray(LinkId link, BatchId batch) {
  return Tape(store_key(ShelfName::stray_bytes, link, batch.token, batch.number));
}

void store_stray(StoreWriter& store, LinkId link, Stream& stream, const Piece& piece, Time now) {
  const BatchId id = piece.batch.id;
  if (is_closed_stray(store, link, id) || is_known(store, link, stream, id)) return;
  auto stray =
      Strays::get(store, link, id.token, id.number).value_or(ArrivingBatch::expecting(piece.batch, now));
  if (stray.header != piece.batch || stray.is_whole() || !make_room(stream.stray_bytes, piece)) return;
  stray.fill(store, tape_of_stray(link, id), piece);
  stray.arrived = now;
  Strays::put(store, stray, link, id.token, id.number);
}

void copy_as_stray(StoreWriter& store, LinkId link, const ArrivingBatch& batch, const Tape& from) {
  constexpr uint64_t step = 1U << 20;
  const BatchId id = batch.header.id;
  auto stray = Strays::get(store, link, id.token, id.number)
                   .value_or(ArrivingBatch::expecting(batch.header, batch.arrived));
  if (is_closed_stray(store, link, id) || stray.header != batch.header) return;
  auto holes = batch.holes;
  holes.push_back({batch.header.size, batch.header.size});
  uint64_t offset = 0;
  for (const auto hole : holes) {
    for (std::string bytes; offset < hole.from; offset += bytes.size()) {
      bytes.clear();
      from.read(store, offset, std::min(step, hole.from - offset), bytes);
      stray.fill(store, tape_of_stray(link, id), {batch.header, offset, bytes});
    }
    offset = hole.to;
  }
  Strays::put(store, stray, link, id.token, id.number);
}

void vouch_for(StoreWriter& store, LinkId link, Token scan, Time now) {
  Strays::erase_all(store, link, scan);
  store.erase_all(store_key(ShelfName::stray_bytes, link, scan));
  ClosedStrays::put(store, {{{}, scan}, now}, link, scan, BatchNumber());
}

void close_stray(StoreWriter& store, LinkId link, BatchId batch, Time now) {
  Strays::erase(store, link, batch.token, batch.number);
  tape_of_stray(link, batch).erase(store);
  ClosedStrays::put(store, {batch, now}, link, batch.token, batch.number);
}

size_t free_strays(StoreWriter& store, LinkId link, Stream& stream, Duration keep, Time now) {
  size_t given_up = 0;
  for (const ArrivingBatch& stray : Strays::all(store, link)) {
    if (stray.is_whole() || !has_aged(stray.arrived, now, keep)) continue;
    close_stray(store, link, stray.header.id, now);
    ++given_up;
  }
  if (!Strays::first(store, link)) stream.stray_bytes = 0;
  for (const auto& [batch, since] : ClosedStrays::all(store, link)) {
    if (has_aged(since, now, keep)) ClosedStrays::erase(store, link, batch.token, batch.number);
  }
  return given_up;
}

void erase_strays(StoreWriter& store, LinkId link) {
  Strays::erase_all(store, link);
  ClosedStrays::erase_all(store, link);
  store.erase_all(store_key(ShelfName::stray_bytes, link));
}

}  // namespace packmule
