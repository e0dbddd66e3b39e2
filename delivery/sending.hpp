#pragma once

#include <vector>

#include "delivery/plan.hpp"
#include "delivery/post.hpp"
#include "transports/transport.hpp"

namespace packmule {

/// Gives a carrier what is due on these links, and notes it with one sync. A pass that is killed before that
/// merely sends it again. If the carrier fails for any link, this throws, having sent all that it could.
void send(const Post& post, Transport& transport, const std::vector<LinkId>& links, Occasion occasion);

}  // namespace packmule
