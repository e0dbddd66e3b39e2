// libsodium, as the files of this folder use it.
#pragma once

#include <sodium.h>

#include "messages/envelope.hpp"

namespace packmule {

inline const uint8_t* raw(Bytes bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }
inline uint8_t* raw(std::string& bytes) { return reinterpret_cast<uint8_t*>(bytes.data()); }

inline void start_sodium() { ensure(sodium_init() >= 0, "libsodium starts"); }

struct KeyPair {
  explicit KeyPair(const Key& seed) {
    start_sodium();
    crypto_sign_seed_keypair(public_key.data(), secret_key.data(), seed.data());
  }
  Key public_key{};
  std::array<uint8_t, crypto_sign_SECRETKEYBYTES> secret_key{};
};

inline Key hash(Bytes bytes, const Key& key = {}) {
  start_sodium();
  Key digest{};
  crypto_generichash(digest.data(), digest.size(), raw(bytes), bytes.size(), key.data(), key.size());
  return digest;
}

}  // namespace packmule
