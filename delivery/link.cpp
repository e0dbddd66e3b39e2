#include "delivery/link.hpp"

#include <algorithm>

#include "delivery/inbox.hpp"
#include "delivery/outbox.hpp"
#include "delivery/strays.hpp"
#include "model/text.hpp"

namespace packmule {

std::vector<Link> all_links(const StoreReader& store) {
  auto links = Links::all(store);
  std::ranges::sort(links, {}, [](const Link& link) -> const std::string& { return link.peer.text(); });
  return links;
}

std::optional<Link> find_link(const StoreReader& store, std::string_view name) {
  for (const Link& link : Links::all(store)) {
    if (same_name(link.peer.text(), name)) return link;
  }
  return std::nullopt;
}

void probe_all(StoreWriter& store, LinkId but) {
  for (const Link& link : Links::all(store)) {
    if (link.id != but) change_stream(store, link.id, [](Stream& stream) { stream.owes_probe = true; });
  }
}

void erase_link(StoreWriter& store, LinkId link) {
  for (const MadeBatch& batch : MadeBatches::all(store, link)) erase_batch(store, link, batch);
  forget_arrivals(store, link, Place::never().batch);
  erase_strays(store, link);
  Flights::erase_all(store, link);
  Streams::erase(store, link);
  Links::erase(store, link);
}

}  // namespace packmule
