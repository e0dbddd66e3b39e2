#pragma once

#include "delivery/link.hpp"
#include "delivery/stream.hpp"

namespace packmule {

/// Takes up at most about half of a message of `capacity` bytes.
Receipt write_receipt(const StoreReader& store, const Link& link, const Stream& stream, size_t capacity);

/// Stores what an authentic message brings, and acts on its receipt. Any message may be a repeat, or
/// overtaken.
void take_message(StoreWriter& store, const Link& link, const Envelope& envelope, const Message& message,
                  Time now);

}  // namespace packmule
