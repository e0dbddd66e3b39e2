// How a link moves from one epoch to the next. A parent whose link is broken opens one at its next scan. A
// child asks for one, and enters the first that it hears of which nobody has answered yet.
#pragma once

#include "delivery/link.hpp"
#include "delivery/stream.hpp"

namespace packmule {

/// Takes in which epoch a message is of, and what it asks for. Returns whether it belongs to the present one.
bool meet_epoch(StoreWriter& store, const Link& link, Stream& stream, const Message& message);

/// At a parent.
void open_epoch(StoreWriter& store, LinkId link, Stream& stream, Epoch epoch, Time now);

/// Ends the stream that this end sends, and starts it again after `start`. The earlier batches are kept.
void restart_sending(StoreWriter& store, LinkId link, Stream& stream, BatchId start, Time now);

}  // namespace packmule
