#include "delivery/opening.hpp"

#include "messages/message.hpp"

namespace packmule {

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
  from_bytes<Message>(opened.plain);
  if (envelope.channel != 0 || envelope.epoch != 0)
    throw Error(Remedy::put_aside, "it needs a newer packmule");
  return opened;
}

}  // namespace packmule
