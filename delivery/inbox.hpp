// The peer's batches, from their first piece until a scan has seen them applied.
#pragma once

#include <vector>

#include "messages/message.hpp"
#include "store/shelf.hpp"
#include "store/tape.hpp"

namespace packmule {

/// Stores whatever of the piece is new. Returns false, and stores nothing, if another batch has its number.
bool store_piece(StoreWriter& store, LinkId link, const Piece& piece);

/// The batches after `applied` that are whole, up to the first that is not.
std::vector<BatchHeader> whole_batches(const StoreReader& store, LinkId link, BatchNumber applied);
Tape tape_of(LinkId link, BatchNumber arrived);

/// What has not arrived of the stream after `applied`: the first `most` spans. The last of all has no end.
std::vector<Span> missing_spans(const StoreReader& store, LinkId link, BatchNumber applied, size_t most);

void forget_arrivals(StoreWriter& store, LinkId link, BatchNumber up_to);

}  // namespace packmule
