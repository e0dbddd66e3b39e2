// The X25519 keys that let a parent know who is calling, before it gives a caller anything. A child calls
// under a key made from its ticket until the two are acquainted, and under its own from then on.
#pragma once

#include "messages/sealing.hpp"

namespace packmule {

Key public_call_key(const Key& secret);

Key ticket_call_secret(const LinkKeys& keys);
Key own_call_secret(const LinkKeys& keys);
/// The public half of the peer's `own_call_secret`.
Key peer_call_key(const Key& peer);

}  // namespace packmule
