#include "agent/system.hpp"

#include <sodium.h>

namespace packmule {

void SystemRandom::fill(std::span<uint8_t> bytes) {
  ensure(sodium_init() >= 0, "libsodium starts");
  randombytes_buf(bytes.data(), bytes.size());
}

}  // namespace packmule
