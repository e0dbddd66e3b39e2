#include "tests/simulator/mishaps/wiretap.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "delivery/opening.hpp"
#include "tests/simulator/mishaps/batches.hpp"

namespace packmule::test::mishaps {

void Wiretap::hear(const std::string& to, Bytes message) {
  ByteReader in(message);
  const Envelope envelope = read_envelope(in);
  Member& sender = *fleet_.passing;
  const Opened opened = Opener().open(sender.site->link_named(to), envelope, message);
  for (const Piece& piece : from_bytes<Message>(opened.plain).pieces) {
    const auto name = std::pair(to, to_bytes(piece.batch));
    Body& body = bodies_[name];
    body.bytes.resize(piece.batch.size);
    body.is_heard.resize(piece.batch.size);
    body.bytes.replace(piece.offset, piece.bytes.size(), piece.bytes);
    std::fill_n(body.is_heard.begin() + static_cast<ptrdiff_t>(piece.offset), piece.bytes.size(), true);
    if (std::ranges::count(body.is_heard, false) > 0) continue;
    read(to, envelope.way, piece.batch, bodies_.extract(name).mapped().bytes);
  }
}

void Wiretap::read(const std::string& to, Way way, const BatchHeader& header, Bytes body) {
  if (is_tracing()) {
    trace(fmt::format("  batch {} for {}, on base {}", batch_text(header.id.number), to,
                      batch_text(header.base)));
    trace_batch(body);
  }
  if (way == Way::up) {
    if (fleet_.carrier.faults.damage == 0) sent_up_.merge(writes_in_batch(body));
    return;
  }
  const Member& child = *std::ranges::find(fleet_.members, to, &Member::name);
  for (const RowKey row : rows_in_batch(body))
    expect(depot_.was_ever_owed(child, row), fmt::format("row {} leaks to {}", row, to));
}

}  // namespace packmule::test::mishaps
