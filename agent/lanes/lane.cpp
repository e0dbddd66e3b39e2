#include "agent/lanes/lane.hpp"

namespace packmule {

std::unique_ptr<OutwardLane> make_lane(Site& site, Work& work, const std::vector<Route>& routes) {
  if (routes.front().url.kind() == CarrierKind::zeromq) return make_calling_lane(site, work, routes.front());
  return make_polling_lane(site, work, routes);
}

}  // namespace packmule
