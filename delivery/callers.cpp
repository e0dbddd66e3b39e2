#include "delivery/callers.hpp"

#include "messages/call_keys.hpp"

namespace packmule {

Dialling dialling_for(const Link& link, bool stays) {
  const Key secret = link.acquainted ? own_call_secret(link.keys) : ticket_call_secret(link.keys);
  return {link.listener, public_call_key(secret), secret, stays};
}

std::optional<SiteName> ChildrenOnly::who_has(const CallKey& key) {
  if (const uint64_t version = store_.version(); version != store_version_) {
    read_links();
    store_version_ = version;
  }
  const auto child = children_.find(key);
  return child == children_.end() ? std::nullopt : std::optional(child->second);
}

void ChildrenOnly::read_links() {
  children_.clear();
  for (const Link& link : Links::all(store_.read())) {
    const auto let_in = [&](const Key& source, const auto& derive) {
      if (!derived_.contains(source)) derived_.emplace(source, derive());
      children_.emplace(derived_.at(source), link.peer);
    };
    const LinkKeys& keys = link.keys;
    if (!link.leads_to_child()) continue;
    if (keys.peer) let_in(*keys.peer, [&] { return peer_call_key(*keys.peer); });
    if (!link.acquainted)
      let_in(keys.ticket_secret, [&] { return public_call_key(ticket_call_secret(keys)); });
  }
}

}  // namespace packmule
