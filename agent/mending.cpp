#include "agent/mending.hpp"

#include <utility>

#include "apply/key_blocks.hpp"
#include "apply/restoring.hpp"
#include "delivery/stream.hpp"
#include "links/applying.hpp"
#include "links/scanning.hpp"

namespace packmule {

namespace {

/// Takes a person's word that only one site has the child's name now, and compares rows with that one.
void forgive_clone(Site& site, const Link& link) {
  auto store = site.store().write();
  change_stream(store, link.id, [](Stream& stream) {
    if (!std::exchange(stream.has_clone, false)) return;
    stream.break_off("a copy of the site has been running");
    stream.voices.start_afresh(Epoch{stream.spent_epoch + 1}.start().number.next());
  });
  store.commit();
}

}  // namespace

Applied skip_offenders(Site& site, const Link& link, bool is_dry_run) {
  const auto lock = site.lock_work();
  const Workplace place = site.workplace();
  if (!is_dry_run) forgive_clone(site, link);
  scan(place);
  if (is_dry_run) return rehearse_skip(place, link);
  Applied applied = apply_waiting(place, link, OnError::skip);
  scan(place);
  return applied;
}

void close_conflicts(Site& site, const std::vector<int64_t>& ids, Verdict verdict) {
  const auto lock = site.lock_work();
  retrying([&] {
    const auto transaction = site.database().begin(last_scan(site.store()));
    const Catalog catalog(site.store().read(), site.database());
    for (const int64_t id : ids) {
      const bool found = transaction->take_conflict(id, [&](const Conflict& conflict) {
        if (verdict == Verdict::dismiss) return;
        const auto link = find_link(site.store().read(), conflict.link);
        restore_conflict(*transaction, catalog, conflict,
                         link && !link->leads_to_child() ? link->id : LinkId());
      });
      if (!found)
        throw Error(Remedy::person, fmt::format("there is no conflict {}", id),
                    "Nothing was changed. To list them: packmule conflicts");
    }
    check_restored(*transaction);
    for (const auto& [id, table] : catalog.tables()) {
      if (table.key_blocks) keep_keys_in_blocks(*transaction, table, site.identity().numbers, 0, site.now());
    }
    transaction->commit();
  });
}

}  // namespace packmule
