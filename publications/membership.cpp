#include "publications/membership.hpp"

#include "model/packing.hpp"
#include "store/sorter.hpp"

namespace packmule {

void Membership::add(Audience audience, const Claim& claim) {
  const Selection& selection = *claim.selection;
  if (selection.is_related()) {
    related_[&selection].claimants.emplace_back(audience, claim.value);
    return;
  }
  Filter& filter = catalog_.filter(table_, leniency_.ignores_where
                                               ? Criteria{.subscribe_by = selection.criteria.subscribe_by}
                                               : selection.criteria);
  routes_[&filter].audiences[labels_.keep(filter.label_of(claim.value))].push_back(audience);
}

void Membership::add(Audience audience, const std::vector<Claim>& claims) {
  for (const Claim& claim : claims) add(audience, claim);
}

void Membership::test(const Rows& rows, Members& members) {
  for (auto& [filter, route] : routes_) filter->label(rows, route.labels);
  for (auto& [selection, route] : related_) {
    if (!route.lineage) route.lineage.emplace(catalog_, *selection, route.claimants, leniency_, sets_);
    route.sets = route.lineage->test(rows);
  }
  members.clear();
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [filter, route] : routes_) {
      const Value label = route.labels[row][0];
      const auto found = label.present() ? route.audiences.find(label.bytes()) : route.audiences.end();
      if (found != route.audiences.end()) members.add(found->second);
    }
    for (const auto& [selection, route] : related_) members.add(sets_[route.sets[row]]);
    members.end_row();
  }
}

void Membership::forget() {
  for (auto& [selection, route] : related_) {
    if (route.lineage) route.lineage->forget();
  }
}

void Membership::read_table(View& view, const std::filesystem::path& spill_folder,
                            const std::function<void(const Rows&, const Members&)>& visit) {
  Members members;
  const auto test_and_visit = [&](const Rows& rows) {
    test(rows, members);
    visit(rows, members);
  };
  if (related_.empty()) return view.read_table(table_, test_and_visit);
  // No other table can be read while this one is.
  Sorter spool(spill_folder);
  view.read_table(table_, [&](const Rows& rows) {
    for (size_t i = 0; i < rows.size(); ++i) spool.add(packed_key(table_, rows[i]), packed(rows[i]));
  });
  Rows rows(table_.width());
  spool.each([&](Bytes, Bytes row) {
    unpack_into(rows, row);
    if (!rows.full()) return;
    test_and_visit(rows);
    rows.reset(table_.width());
  });
  test_and_visit(rows);
}

}  // namespace packmule
