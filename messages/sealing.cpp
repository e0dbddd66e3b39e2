#include "messages/sealing.hpp"

#include <sodium.h>

namespace packmule {
namespace {

constexpr size_t nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr size_t tag_size = crypto_aead_xchacha20poly1305_ietf_ABYTES;

const uint8_t* raw(Bytes bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }
uint8_t* raw(std::string& bytes) { return reinterpret_cast<uint8_t*>(bytes.data()); }

void start_sodium() { ensure(sodium_init() >= 0, "libsodium starts"); }

struct KeyPair {
  explicit KeyPair(const Key& seed) {
    start_sodium();
    crypto_sign_seed_keypair(public_key.data(), secret_key.data(), seed.data());
  }
  Key public_key{};
  std::array<uint8_t, crypto_sign_SECRETKEYBYTES> secret_key{};
};

Key hash(Bytes bytes, const Key& key = {}) {
  start_sodium();
  Key digest{};
  crypto_generichash(digest.data(), digest.size(), raw(bytes), bytes.size(), key.data(), key.size());
  return digest;
}

Key agree(const KeyPair& ours, const Key& theirs) {
  Key scalar{};
  Key point{};
  Key shared{};
  crypto_sign_ed25519_sk_to_curve25519(scalar.data(), ours.secret_key.data());
  if (crypto_sign_ed25519_pk_to_curve25519(point.data(), theirs.data()) != 0 ||
      crypto_scalarmult(shared.data(), scalar.data(), point.data()) != 0) {
    throw Error(Remedy::put_aside, "it is damaged: the key in it is no key");
  }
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
  const auto material = to_bytes(agree(pair, *keys.peer)) + to_bytes(parent_public_key_) + to_bytes(child);
  link_keys_ = {hash("packmule down" + material, keys.ticket_secret), hash("packmule up" + material, keys.ticket_secret)};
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
  crypto_aead_xchacha20poly1305_ietf_encrypt(nonce + nonce_size, nullptr, raw(plain), plain.size(), raw(message),
                                             clear_size, nullptr, nonce, key_for(envelope).data());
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
    if (crypto_sign_verify_detached(raw(signature), digest.data(), digest.size(), parent_public_key_.data()) != 0) {
      not_authentic();
    }
  }
  std::string plain(sealed.size() - tag_size, '\0');
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(raw(plain), nullptr, nullptr, raw(sealed), sealed.size(), raw(message),
                                                 clear_size, raw(nonce), key_for(envelope).data()) != 0) {
    not_authentic();
  }
  return plain;
}

std::string checksum(Bytes bytes) { return to_bytes(hash(bytes)).substr(0, 8); }

}  // namespace packmule
