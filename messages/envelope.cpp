#include "messages/envelope.hpp"

namespace packmule {
namespace {

constexpr Bytes magic = "MULE";
constexpr size_t size_bytes = 4;
constexpr size_t lead_size = magic.size() + 1 + size_bytes;

}  // namespace

std::string write_envelope(const Envelope& envelope, size_t size) {
  std::string bytes(magic);
  ByteWriter out(bytes);
  out.byte(message_format);
  out.fixed(size, size_bytes);
  out.put(envelope);
  return bytes;
}

bool is_incomplete(Bytes message) {
  // Some copiers first make a file of the full size, all zeros. No message ends in that many.
  constexpr size_t too_many_zeros = 8;
  const Bytes written = message.substr(0, message.find_last_not_of('\0') + 1);
  if (!magic.starts_with(written.substr(0, magic.size()))) return false;
  if (written.size() < lead_size || message.size() - written.size() >= too_many_zeros) return true;
  const uint64_t size = ByteReader(message.substr(magic.size() + 1)).fixed(size_bytes);
  return message.size() < size && size <= largest_message;
}

Envelope read_envelope(ByteReader& message) {
  const size_t size = message.rest().size();
  if (!message.rest().starts_with(magic)) throw Error(Remedy::put_aside, "it is not a packmule message");
  message.raw(magic.size());
  if (const int format = message.byte(); format != message_format) {
    throw Error(Remedy::put_aside,
                fmt::format("it is damaged, or from a newer packmule (format {}; this one reads {})", format,
                            message_format));
  }
  if (const uint64_t stated = message.fixed(size_bytes); stated != size) {
    throw Error(Remedy::put_aside,
                fmt::format("it is damaged: it has {} bytes, and should have {}", size, stated));
  }
  try {
    return message.take<Envelope>();
  } catch (const Error&) {
    throw Error(Remedy::put_aside, "it is damaged: its header cannot be read");
  }
}

}  // namespace packmule
