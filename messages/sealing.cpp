#include "messages/sealing.hpp"

#include "messages/call_keys.hpp"
#include "messages/primitives.hpp"

namespace packmule {
namespace {

constexpr size_t nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr size_t tag_size = crypto_aead_xchacha20poly1305_ietf_ABYTES;

Key agree(const LinkKeys& keys) {
  Key shared{};
  if (crypto_scalarmult(shared.data(), own_call_secret(keys).data(), peer_call_key(*keys.peer).data()) != 0)
    malformed("key");
  return shared;
}

size_t signature_size(const Envelope& envelope) { return envelope.holder == 0 ? crypto_sign_BYTES : 0; }

[[noreturn]] void not_authentic() {
  throw Error(Remedy::put_aside, "it is damaged or forged: it fails authentication");
}

}  // namespace

LinkKeys LinkKeys::make(Random& random) {
  LinkKeys keys;
  random.fill(keys.ticket_secret);
  random.fill(keys.seed);
  return keys;
}

Key LinkKeys::public_key() const { return KeyPair(seed).public_key; }

uint64_t holder_of(const Key& child) { return ByteReader(to_bytes(child)).fixed(7) + 1; }

Sealer::Sealer(const LinkKeys& keys, Way ours) : seed_(keys.seed) {
  const KeyPair pair(keys.seed);
  ticket_key_ = hash("packmule ticket", keys.ticket_secret);
  parent_public_key_ = ours == Way::down ? pair.public_key : keys.peer.value();
  if (!keys.peer) return;
  const Key& child = ours == Way::down ? *keys.peer : pair.public_key;
  const auto material = to_bytes(agree(keys)) + to_bytes(parent_public_key_) + to_bytes(child);
  link_keys_ = {hash("packmule down" + material, keys.ticket_secret),
                hash("packmule up" + material, keys.ticket_secret)};
  holder_ = holder_of(child);
}

size_t Sealer::overhead(const Envelope& envelope) {
  return write_envelope(envelope, 0).size() + nonce_size + tag_size + signature_size(envelope);
}

const Key& Sealer::key_for(const Envelope& envelope) const {
  if (envelope.holder == 0 && envelope.way == Way::down) return ticket_key_;
  if (envelope.holder == 0 || envelope.holder != holder_) not_authentic();
  return link_keys_.at(static_cast<size_t>(envelope.way));
}

std::string Sealer::seal(const Envelope& envelope, Bytes plain, Random& random) const {
  const size_t size = plain.size() + overhead(envelope);
  std::string message = write_envelope(envelope, size);
  const size_t clear_size = message.size();
  message.resize(size);
  uint8_t* nonce = raw(message) + clear_size;
  random.fill({nonce, nonce_size});
  crypto_aead_xchacha20poly1305_ietf_encrypt(nonce + nonce_size, nullptr, raw(plain), plain.size(),
                                             raw(message), clear_size, nullptr, nonce,
                                             key_for(envelope).data());
  if (const size_t signed_size = size - signature_size(envelope); signed_size < size) {
    const Key digest = hash(Bytes(message).substr(0, signed_size));
    crypto_sign_detached(raw(message) + signed_size, nullptr, digest.data(), digest.size(),
                         KeyPair(seed_).secret_key.data());
  }
  return message;
}

std::string Sealer::open(Bytes message) const {
  ByteReader in(message);
  const Envelope envelope = read_envelope(in);
  const size_t clear_size = message.size() - in.rest().size();
  if (in.rest().size() < nonce_size + tag_size + signature_size(envelope)) not_authentic();
  const Bytes nonce = in.raw(nonce_size);
  const Bytes sealed = in.raw(in.rest().size() - signature_size(envelope));
  if (const Bytes signature = in.rest(); !signature.empty()) {
    const Key digest = hash(message.substr(0, message.size() - signature.size()));
    if (crypto_sign_verify_detached(raw(signature), digest.data(), digest.size(),
                                    parent_public_key_.data()) != 0) {
      not_authentic();
    }
  }
  std::string plain(sealed.size() - tag_size, '\0');
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(raw(plain), nullptr, nullptr, raw(sealed), sealed.size(),
                                                 raw(message), clear_size, raw(nonce),
                                                 key_for(envelope).data()) != 0) {
    not_authentic();
  }
  return plain;
}

std::string checksum(Bytes bytes) { return to_bytes(hash(bytes)).substr(0, 8); }

}  // namespace packmule
