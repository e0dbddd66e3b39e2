#include "delivery/callers.hpp"

#include "messages/call_keys.hpp"

namespace packmule {

Dialling dialling_for(const Link& link, bool stays) {
  const Key secret = link.acquainted ? own_call_secret(link.keys) : ticket_call_secret(link.keys);
  return {link.listener, public_call_key(secret), secret, stays};
}

std::optional<SiteName> ChildrenOnly::who_has(const CallKey& key) {
  const auto derives_key = [&](const Key& source, const auto& derive) {
    const auto [entry, is_new] = derived_.try_emplace(source);
    if (is_new) entry->second = derive();
    return entry->second == key;
  };
  for (const Link& link : Links::all(store_.read())) {
    const LinkKeys& keys = link.keys;
    if (!link.leads_to_child()) continue;
    if (keys.peer && derives_key(*keys.peer, [&] { return peer_call_key(*keys.peer); })) return link.peer;
    if (!link.acquainted &&
        derives_key(keys.ticket_secret, [&] { return public_call_key(ticket_call_secret(keys)); }))
      return link.peer;
  }
  return std::nullopt;
}

}  // namespace packmule
