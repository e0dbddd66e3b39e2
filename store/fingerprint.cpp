#include "store/fingerprint.hpp"

#include <sodium.h>

#include <array>

namespace packmule {
namespace {

std::string digest(Bytes bytes) {
  std::array<uint8_t, crypto_generichash_BYTES_MIN> hash{};
  crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(),
                     nullptr, 0);
  return to_bytes(hash);
}

}  // namespace

uint64_t fingerprint(Bytes bytes) { return ByteReader(digest(bytes)).fixed(); }

uint64_t seeded_hash(Bytes bytes, uint64_t seed) {
  std::array<uint8_t, crypto_shorthash_KEYBYTES> key{};
  for (size_t i = 0; i < sizeof seed; ++i) key[i] = static_cast<uint8_t>(seed >> (8 * i));
  std::array<uint8_t, crypto_shorthash_BYTES> hash{};
  crypto_shorthash(hash.data(), reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), key.data());
  return ByteReader({reinterpret_cast<const char*>(hash.data()), hash.size()}).fixed();
}

std::string fit_key(std::string key) {
  constexpr size_t longest_kept = 400;
  return key.size() <= longest_kept ? std::move(key) : key.substr(0, longest_kept) + digest(key);
}

}  // namespace packmule
