#include "agent/status.hpp"

#include <map>

#include "delivery/site_trouble.hpp"
#include "delivery/stream.hpp"
#include "links/records.hpp"
#include "model/text.hpp"

namespace packmule {

namespace {

/// A pass may publish a scan and trim the log between our looks.
bool is_out_of_step(Site& site) {
  const Token last = last_scan(site.store());
  const Bookmarks marks = site.database().bookmarks();
  return !marks.is_log_whole ||
         (!std::ranges::contains(marks.tokens, last) && last == last_scan(site.store()));
}

void add_verification(LinkStatus& status, const Stream& stream, const Verification& last) {
  if (last.survey == stream.last_survey) status.differing = last.differing;
  status.is_repaired = last.is_repaired;
  status.awaits_findings = !status.differing && epoch_of(stream.last_survey) == stream.epoch.count;
}

}  // namespace

SiteStatus status_of(Site& site) {
  const auto [stoppage, shortfall] = site_trouble(site.store().read());
  SiteStatus status{stoppage.empty() ? shortfall : stoppage};
  std::optional<std::map<std::string, uint64_t>> conflicts;
  std::map<LinkId, Verification> verifications;
  try {
    for (const Link& link : all_links(site.store().read())) {
      if (stream_of(site.store().read(), link.id).last_survey)
        verifications[link.id] = last_verification(site.database(), link.id);
    }
    const auto counts = site.database().count_conflicts();
    conflicts.emplace(counts.begin(), counts.end());
    status.is_restored = is_out_of_step(site);
    status.log_held = site.database().log_held();
    status.waiting_columns = waiting_columns(site.workplace());
    if (stoppage.empty()) status.keys = key_standings(site.workplace());
  } catch (const Error& error) {
    site.report().failure(error);
  }
  const auto store = site.store().read();
  for (const Link& link : all_links(store)) {
    LinkStatus& each = status.links.emplace_back(LinkStatus{link, standing_of(store, link, site.now())});
    if (conflicts) each.conflicts = (*conflicts)[link.peer.text()];
    if (verifications.contains(link.id))
      add_verification(each, stream_of(store, link.id), verifications.at(link.id));
    if (status.is_restored && each.standing.state == LinkState::ok) each.standing.state = LinkState::loading;
    if (!stoppage.empty()) each.standing.state = LinkState::held;
  }
  std::ranges::stable_sort(status.keys, {}, [](const TableKeys& each) {
    return each.standing.time_left.value_or(Duration::max());
  });
  return status;
}

std::string show_headroom(const TableKeys& keys) {
  using namespace std::chrono;
  const auto where = fmt::format("{} is at key {}", keys.table.name, keys.standing.highest);
  if (keys.standing.highest >= comfortable_keys)
    return where + ", which is past 2^53, the most that JavaScript holds exactly";
  const Duration left = keys.standing.time_left.value_or(Duration::max());
  const auto time = left > years(100) ? "over 100 years"
                    : left > years(2) ? counted(static_cast<uint64_t>(floor<years>(left).count()), "year")
                                      : counted(static_cast<uint64_t>(floor<days>(left).count()), "day");
  return fmt::format("{}, and at this rate 2^53 is {} away", where, time);
}

}  // namespace packmule
