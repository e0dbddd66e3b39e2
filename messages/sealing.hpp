// A ticket holds a secret and the parent's public key. Until the parent hears from the child it can only seal
// under that secret, and it signs those messages, so a copy of the ticket reads the first load but forges
// nothing. The child makes its own key pair at `join`. From first contact on, both ends seal under keys that
// come from the two pairs and the secret together, and the ticket opens nothing new.
#pragma once

#include <optional>
#include <string>

#include "messages/envelope.hpp"
#include "model/world.hpp"

namespace packmule {

/// What one end of a link knows.
struct LinkKeys {
  Key ticket_secret{};
  Key seed{};               ///< Of our own key pair.
  std::optional<Key> peer;  ///< Its public key. A parent learns it at first contact.

  static LinkKeys make(Random& random);
  Key public_key() const;
  static auto fields(auto& self) { return std::tie(self.ticket_secret, self.seed, self.peer); }
};

/// How envelopes name the child that has this public key.
uint64_t holder_of(const Key& child);

class Sealer {
 public:
  /// `ours` is the way that this end's messages go. Throws `put_aside` if the peer's key is no key.
  Sealer(const LinkKeys& keys, Way ours);

  /// What envelopes from this end give as their holder.
  uint64_t holder() const { return holder_; }
  /// How much longer a message is than what it says.
  static size_t overhead(const Envelope& envelope);

  std::string seal(const Envelope& envelope, Bytes plain, Random& random) const;
  /// Opens a message that went either way. Throws `put_aside` unless it is authentic.
  std::string open(Bytes message) const;

 private:
  const Key& key_for(const Envelope& envelope) const;

  Key seed_;
  Key parent_public_key_{};
  uint64_t holder_ = 0;
  Key ticket_key_{};
  std::array<Key, 2> link_keys_{};  // By way.
};

/// A short fingerprint of bytes, against accidents.
std::string checksum(Bytes bytes);

}  // namespace packmule
