#include "delivery/site_trouble.hpp"

#include "delivery/link.hpp"
#include "delivery/stream.hpp"

namespace packmule {
namespace {

using StoredTrouble = Shelf<ShelfName::site_trouble, SiteTrouble>;

}  // namespace

SiteTrouble site_trouble(const StoreReader& store) {
  return StoredTrouble::get(store).value_or(SiteTrouble());
}

void note_site_trouble(Store& store, const SiteTrouble& trouble) {
  const SiteTrouble earlier = site_trouble(store.read());
  if (earlier == trouble) return;
  auto change = store.write();
  StoredTrouble::put(change, trouble);
  for (const Link& link : Links::all(change)) {
    if (earlier.stoppage.empty() != trouble.stoppage.empty())
      change_stream(change, link.id, [](Stream& stream) { ++stream.news; });
  }
  change.commit();
}

}  // namespace packmule
