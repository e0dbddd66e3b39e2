// A stray is a batch that belongs to no stream that will be applied: it comes from a time that a restore
// undid, or from a copy of the peer. It may be the only place where some write still exists, so it is kept
// until the peer has vouched for it or its rows are in the conflict log.
#pragma once

#include "delivery/arrival.hpp"
#include "delivery/stream.hpp"

namespace packmule {

using Strays = Shelf<ShelfName::strays, ArrivingBatch>;

Tape tape_of_stray(LinkId link, BatchId batch);

/// Passes over a batch that has been applied, vouched for or logged.
void store_stray(StoreWriter& store, LinkId link, Stream& stream, const Piece& piece, Time now);
/// The same, for what there is of a batch in the store.
void copy_as_stray(StoreWriter& store, LinkId link, const ArrivingBatch& batch, const Tape& from);

/// The batches of this scan need no logging, whenever they come.
void vouch_for(StoreWriter& store, LinkId link, Token scan, Time now);
/// The same, for one batch.
void close_stray(StoreWriter& store, LinkId link, BatchId batch, Time now);

bool is_closed_stray(const StoreReader& store, LinkId link, BatchId batch);

/// Forgets what is older than `keep`. Returns how many strays went that never became whole.
size_t free_strays(StoreWriter& store, LinkId link, Stream& stream, Duration keep, Time now);
void erase_strays(StoreWriter& store, LinkId link);

}  // namespace packmule
