#include "links/tidying.hpp"

#include "delivery/strays.hpp"
#include "links/ancestry.hpp"
#include "links/history.hpp"
#include "model/text.hpp"
#include "publications/edition.hpp"

namespace packmule {

void tidy_links(const Workplace& place, StoreWriter& store, const std::vector<Link>& links) {
  const Time now = place.clock.now();
  // What came over one link is evidence for bringing another level, unless that one stays silent for long.
  const bool are_level =
      std::ranges::all_of(links, [&](const Link& link) { return stream_of(store, link.id).is_level(); });
  const Duration reprieve = std::chrono::days(are_level ? 0 : 30);
  Duration longest{0};
  for (const Link& link : links) {
    const Duration keep = link.settings.keep;
    longest = std::max(longest, keep);
    change_stream(store, link.id, [&](Stream& stream) {
      free_batches(store, link.id, stream, keep, now);
      forget_grants(store, link.id, stream.freed);
      if (!stream.is_level()) return;
      Mishaps::erase(store, link.id);
      free_arrivals(store, link.id, stream, keep + reprieve, now);
      const size_t given_up = free_strays(store, link.id, stream, keep, now);
      if (given_up == 0) return;
      place.report.warning(
          {Remedy::person,
           fmt::format("{}: only parts came of {} from before a restore, or from a copy of the site",
                       link.peer.text(), counted(given_up, "batch")),
           "Parts cannot be read, and were thrown away. Changes that were nowhere else went with the "
           "restore."});
    });
  }
  forget_scans(store, longest, now);
}

}  // namespace packmule
