#include "delivery/cutting.hpp"

#include <deque>

#include "delivery/outbox.hpp"
#include "delivery/receipts.hpp"

namespace packmule {
namespace {

// What a count or a length may grow by, once it is known.
constexpr size_t varint_slack = 4;

}  // namespace

std::string sender_name(LinkId link) { return fmt::format("{:012x}", link.value >> 15); }

Cutter::Cutter(const StoreReader& store, const Link& link, const Stream& stream, size_t capacity,
               FineTime now, Random& random)
    : store_(store),
      link_(link),
      capacity_(capacity),
      random_(random),
      sealer_(link.keys, link.way),
      last_number_(stream.last_number),
      is_forgotten_(stream.is_forgotten),
      blank_{.date = static_cast<uint64_t>(now.time_since_epoch().count()),
             .epoch = stream.epoch,
             .voice = stream.voice,
             .receipt = write_receipt(store, link, stream, capacity)} {}

Envelope Cutter::next_envelope(Purpose purpose) {
  last_number_ = last_number_.next();
  Envelope envelope{.link = link_.id, .way = link_.way, .number = last_number_, .holder = sealer_.holder()};
  // A parent that is silent may have been restored to before it first heard from us.
  if (!link_.leads_to_child() && (!link_.acquainted || is_forgotten_ || purpose == Purpose::probe))
    envelope.introduction = link_.keys.public_key();
  return envelope;
}

Outgoing Cutter::seal(const Sealer& sealer, const Envelope& envelope, const Message& message) {
  // A killed pass may use a number again, and must not overwrite a file that the peer is about to remove.
  const auto name = fmt::format("{}-{:08}-{:04x}.mule", sender_name(link_.id), envelope.number.value,
                                random_.draw<Token>().value >> 47);
  return {name, sealer.seal(envelope, to_bytes(message), random_), envelope.number};
}

Outgoing Cutter::cut(Span span) {
  const Envelope envelope = next_envelope();
  Message message = blank_;
  std::deque<std::string> bodies;
  size_t used = Sealer::overhead(envelope) + to_bytes(message).size() + varint_slack;
  Place reached = span.from;
  while (reached < span.to) {
    const MadeBatch batch = MadeBatches::get(store_, link_.id, reached.batch).value();
    Piece piece{batch.header, reached.offset};
    used += to_bytes(piece).size() + varint_slack;
    if (used >= capacity_) break;
    const uint64_t end = reached.batch == span.to.batch ? span.to.offset : batch.header.size;
    const uint64_t size = std::min<uint64_t>(end - reached.offset, capacity_ - used);
    bodies.emplace_back().reserve(size);
    tape_of(batch.body).read(store_, reached.offset, size, bodies.back());
    piece.bytes = bodies.back();
    message.pieces.push_back(piece);
    used += size;
    reached = batch.header.place_at(reached.offset + size);
  }
  if (message.pieces.empty()) {
    throw Error(Remedy::person, "its size limit leaves no room for data on this carrier",
                fmt::format("Nothing is lost. Raise it: packmule link {} --max-message-size 10kB",
                            link_.peer.text()));
  }
  Outgoing outgoing = seal(sealer_, envelope, message);
  outgoing.span = {span.from, reached};
  return outgoing;
}

Outgoing Cutter::bare(Purpose purpose) {
  Message message = blank_;
  message.purpose = purpose;
  return seal(sealer_, next_envelope(purpose), message);
}

Outgoing Cutter::refusal(const Key& intruder) {
  LinkKeys keys = link_.keys;
  keys.peer = intruder;
  const Sealer sealer(keys, link_.way);
  return seal(sealer, {.link = link_.id, .way = link_.way, .holder = sealer.holder()},
              {.purpose = Purpose::refusal, .date = blank_.date});
}

}  // namespace packmule
