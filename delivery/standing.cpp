#include "delivery/standing.hpp"

#include "delivery/outbox.hpp"

namespace packmule {

std::string_view name_of(LinkState state) {
  constexpr std::array names = {"ok", "loading", "overdue", "held"};
  return names.at(static_cast<size_t>(state));
}

Standing standing_of(const StoreReader& store, const Link& link, Time now) {
  const Stream stream = stream_of(store, link.id);
  Standing standing{.last_contact = stream.last_contact, .trouble = stream.trouble()};
  uint64_t unsent = 0;
  for (const MadeBatch& batch : made_after(store, link.id, stream.confirmed)) {
    const BatchNumber number = batch.header.id.number;
    if (!standing.backlog_since) standing.backlog_since = batch.made;
    standing.backlog_bytes += batch.header.size;
    if (number >= stream.sent.batch)
      unsent += batch.header.size - (number == stream.sent.batch ? stream.sent.offset : 0);
  }
  const uint64_t limit = link.settings.max_message_size;
  standing.unconfirmed = Flights::all(store, link.id).size() + (unsent + limit - 1) / limit;

  if (standing.trouble.empty() && !stream.peer_trouble.empty()) {
    standing.trouble = fmt::format("at {}: {}", link.peer.text(), stream.peer_trouble);
  }
  if (!standing.trouble.empty()) {
    standing.state = LinkState::held;
    return standing;
  }
  standing.trouble = stream.carrier_trouble;
  standing.is_recovering = !stream.is_level();
  if (standing.is_recovering || !(link.leads_to_child() ? stream.confirmed : stream.applied.number))
    standing.state = LinkState::loading;
  if (std::chrono::abs(now - standing.backlog_since.value_or(now)) > link.settings.expect)
    standing.state = LinkState::overdue;
  return standing;
}

}  // namespace packmule
