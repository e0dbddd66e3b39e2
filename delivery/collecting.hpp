#pragma once

#include "delivery/post.hpp"
#include "transports/transport.hpp"

namespace packmule {

/// Moves what waits at a carrier into the queue, and returns how many messages that was. Each is stored
/// durably before it is removed from the carrier. Input that is not authentic is reported, and holds no link.
size_t collect(const Post& post, Transport& transport);

}  // namespace packmule
