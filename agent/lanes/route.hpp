#pragma once

#include <functional>

#include "agent/site.hpp"
#include "transports/carrier.hpp"

namespace packmule {

/// A carrier, and the links that use it. All mail is one route, since a site has one mailbox.
struct Route {
  CarrierUrl url;
  std::vector<LinkId> links;
  std::vector<Correspondent> peers;

  static auto fields(auto& self) { return std::tie(self.url, self.links, self.peers); }
};

/// Leaves out links with no carrier, and children that call in.
std::vector<Route> routes_of(const std::vector<Link>& links);

/// The routes, in groups that share a lane: all folders in one, and others apart while threads last.
std::vector<std::vector<Route>> lanes_of(const std::vector<Route>& routes);

/// Keeps a route's failures from spreading: reports them, and keeps the last for `status`.
class RouteHealth {
 public:
  RouteHealth(Site& site, const Route& route, const std::atomic<bool>& stopped)
      : site_(site), route_(route), stopped_(stopped) {}

  /// Returns whether the step went well.
  bool attempt(const std::function<void()>& step);
  /// Call it when all steps have gone well.
  void note_success() { note(""); }

 private:
  void note(const std::string& trouble);

  Site& site_;
  const Route& route_;
  const std::atomic<bool>& stopped_;
  std::optional<std::string> noted_;
};

}  // namespace packmule
