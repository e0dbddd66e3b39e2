#include "agent/lanes/route.hpp"

#include <map>

#include "delivery/stream.hpp"

namespace packmule {

std::vector<Route> routes_of(const std::vector<Link>& links) {
  std::vector<Route> routes;
  std::map<std::string, size_t> places;
  for (const Link& link : links) {
    const auto& via = link.settings.via;
    if (!via || (via->kind() == CarrierKind::zeromq && link.leads_to_child())) continue;
    const auto [place, is_new] =
        places.try_emplace(via->kind() == CarrierKind::mail ? "mailto:" : via->text(), routes.size());
    if (is_new) routes.push_back({*via});
    routes[place->second].links.push_back(link.id);
    routes[place->second].peers.push_back({link.peer, *via});
  }
  return routes;
}

std::vector<std::vector<Route>> lanes_of(const std::vector<Route>& routes) {
  constexpr size_t most_server_lanes = 64;
  std::map<std::pair<CarrierKind, size_t>, std::vector<Route>> groups;
  size_t servers = 0;
  for (const Route& route : routes) {
    const CarrierKind kind = route.url.kind();
    groups[{kind, kind == CarrierKind::ftp ? servers++ % most_server_lanes : 0}].push_back(route);
  }
  std::vector<std::vector<Route>> lanes;
  lanes.reserve(groups.size());
  for (auto& [kind, group] : groups) lanes.push_back(std::move(group));
  return lanes;
}

bool RouteHealth::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (stopped_) return false;
    site_.report().failure(error);
    note(error.what());
    return false;
  }
}

void RouteHealth::note(const std::string& trouble) {
  if (noted_ == trouble) return;
  try {
    auto store = site_.store().write();
    for (const LinkId link : route_.links) {
      if (Links::get(store, link))
        change_stream(store, link, [&](Stream& stream) { stream.carrier_trouble = trouble; });
    }
    store.commit();
    noted_ = trouble;
  } catch (const Error& error) {
    site_.report().failure(error);
  }
}

}  // namespace packmule
