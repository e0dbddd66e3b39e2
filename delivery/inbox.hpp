// The peer's batches, from their first piece until `--keep` has passed since they were applied. If the peer
// is restored, they tell which rows it has lost.
#pragma once

#include "delivery/arrival.hpp"
#include "delivery/stream.hpp"

namespace packmule {

struct ArrivingBatches : Shelf<ShelfName::arriving_batches, ArrivingBatch> {
  static void drop(StoreWriter& store, LinkId link, BatchNumber number);
};

/// Stores whatever of the piece is new, unless too much has come early. Returns false, and stores nothing, if
/// another batch has its number.
bool store_piece(StoreWriter& store, LinkId link, Stream& stream, const Piece& piece, Time now);

/// The batches after `applied` that are whole, up to the first that is not.
std::vector<BatchHeader> whole_batches(const StoreReader& store, LinkId link, BatchNumber applied);
Tape tape_of(LinkId link, BatchNumber arrived);
bool has_arrived(const StoreReader& store, LinkId link, BatchId batch);

/// What has not arrived of the stream after `applied`: the first `most` spans. The last of all has no end.
std::vector<Span> missing_spans(const StoreReader& store, LinkId link, BatchNumber applied, size_t most);

void forget_arrivals(StoreWriter& store, LinkId link, BatchNumber up_to);
/// Those that are applied, and older than `keep`.
void free_arrivals(StoreWriter& store, LinkId link, Stream& stream, Duration keep, Time now);

/// Counts a piece that cannot be used yet. Returns false if there is no room for it.
bool make_room(uint64_t& held, const Piece& piece);

}  // namespace packmule
