#include "links/read_ahead.hpp"

namespace packmule {
namespace {

bool is_worth_a_thread(const ChunkHeader& header) {
  constexpr uint64_t least = 20'000;
  constexpr uint64_t too_large_to_hold_two = 16U << 20;
  return header.kind == ChunkKind::changes && header.plain_size >= least &&
         header.plain_size < too_large_to_hold_two;
}

}  // namespace

ChangeChunk& ReadAhead::read(const BodyReader& body) {
  const bool is_decoded = next_.valid() && next_ends_at_ == body.bytes_read();
  if (next_.valid()) next_.get();
  Tray& tray = trays_.at(is_decoded ? in_use_ ^= 1 : in_use_);
  if (!is_decoded) tray.decoder.decode(body.header(), body.stored(), tray.chunk);
  if (BodyReader ahead = body;
      is_worth_a_thread(body.header()) && ahead.next() && is_worth_a_thread(ahead.header())) {
    next_ends_at_ = ahead.bytes_read();
    next_ = std::async(
        [&spare = trays_.at(in_use_ ^ 1), header = ahead.header(), stored = ahead.stored()] mutable {
          spare.decoder.decode(header, std::move(stored), spare.chunk);
        });
  }
  return tray.chunk;
}

}  // namespace packmule
