#include "delivery/opening.hpp"

#include "messages/message.hpp"
#include "messages/untrusted.hpp"

namespace packmule {

namespace {

void check_numbers(const Message& message) {
  const auto is_out_of_place = [&](const Piece& piece) {
    const BatchNumber number = piece.batch.id.number;
    return epoch_of(number) != message.epoch.count || number == message.epoch.start().number ||
           piece.offset >= piece.batch.size || piece.bytes.size() > piece.batch.size - piece.offset;
  };
  if (std::max(message.epoch.count, message.receipt.spent_epoch.value_or(0)) >= most_epochs ||
      std::ranges::any_of(message.pieces, is_out_of_place))
    malformed("message: its numbers are out of range");
}

}  // namespace

bool holds_key(const Link& link, const Envelope& envelope) {
  if (envelope.holder == 0 || (link.leads_to_child() && envelope.introduction)) return true;
  if (!link.keys.peer) return false;
  return envelope.holder == holder_of(link.leads_to_child() ? *link.keys.peer : link.keys.public_key());
}

Opened Opener::open(const Link& link, const Envelope& envelope, Bytes message) {
  LinkKeys keys = link.keys;
  if (link.leads_to_child() && envelope.introduction) keys.peer = envelope.introduction;
  const auto sealer = sealers_.try_emplace({link.id, keys.peer}, keys, link.way).first;
  Opened opened{link, envelope, sealer->second.open(message)};
  if (envelope.channel != 0) throw Error(Remedy::put_aside, "it needs a newer packmule");
  check_numbers(from_peer<Message>(opened.plain));
  return opened;
}

}  // namespace packmule
