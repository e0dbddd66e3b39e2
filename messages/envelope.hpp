#pragma once

#include <array>
#include <optional>

#include "model/bytes.hpp"
#include "model/ids.hpp"

namespace packmule {

using Key = std::array<uint8_t, 32>;

constexpr uint8_t message_format = 1;
constexpr size_t largest_message = 64U << 20;

enum class Way : uint8_t { down, up, last = up };

/// The part of a message that anybody can read. It names no site, and is authenticated with the rest.
struct Envelope {
  LinkId link;
  Way way{};
  uint32_t channel = 0;
  MessageNumber number;
  /// The start of the child's public key, or 0 if the parent has not heard from it and seals under the
  /// ticket.
  uint64_t holder = 0;
  /// The child's public key, until the child knows that the parent has it.
  std::optional<Key> introduction;

  static auto fields(auto& self) {
    return std::tie(self.link, self.way, self.channel, self.number, self.holder, self.introduction);
  }
};

/// The clear start of a message of `size` bytes in all.
std::string write_envelope(const Envelope& envelope, size_t size);

/// Whether these may be the first bytes of a message that is still being copied.
bool is_incomplete(Bytes message);

/// Reads past the clear start of a whole message. Throws `put_aside` if it is none. Nothing is authenticated.
Envelope read_envelope(ByteReader& message);

}  // namespace packmule
