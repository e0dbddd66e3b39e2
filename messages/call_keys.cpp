#include "messages/call_keys.hpp"

#include <sodium.h>

#include "messages/primitives.hpp"

namespace packmule {

Key public_call_key(const Key& secret) {
  start_sodium();
  Key key{};
  crypto_scalarmult_base(key.data(), secret.data());
  return key;
}

Key ticket_call_secret(const LinkKeys& keys) { return hash("packmule call", keys.ticket_secret); }

Key own_call_secret(const LinkKeys& keys) {
  Key scalar{};
  crypto_sign_ed25519_sk_to_curve25519(scalar.data(), KeyPair(keys.seed).secret_key.data());
  return scalar;
}

Key peer_call_key(const Key& peer) {
  Key point{};
  if (crypto_sign_ed25519_pk_to_curve25519(point.data(), peer.data()) != 0) malformed("key");
  return point;
}

}  // namespace packmule
