#include "publications/membership.hpp"

namespace packmule {

void Membership::add(Audience audience, const std::vector<Claim>& claims) {
  for (const Claim& claim : claims) {
    Filter& filter = catalog_.filter(table_, claim.criteria);
    auto& audiences = routes_[&filter].audiences[labels_.keep(filter.label_of(claim.value))];
    if (audiences.empty() || audiences.back() != audience) audiences.push_back(audience);
  }
}

void Membership::test(const Rows& rows, Members& members) {
  for (auto& [filter, route] : routes_) filter->label(rows, route.labels);
  auto& all = members.audiences_;
  all.clear();
  members.starts_.assign(1, 0);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [filter, route] : routes_) {
      const Value label = route.labels[row][0];
      const auto found = label.present() ? route.audiences.find(label.bytes()) : route.audiences.end();
      if (found == route.audiences.end()) continue;
      for (const Audience audience : found->second) all.push_back(audience);
    }
    if (routes_.size() > 1) {
      const auto first = all.begin() + static_cast<ptrdiff_t>(members.starts_.back());
      std::sort(first, all.end());
      all.erase(std::unique(first, all.end()), all.end());
    }
    members.starts_.push_back(all.size());
  }
}

}  // namespace packmule
