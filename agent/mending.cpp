#include "agent/mending.hpp"

#include "apply/key_blocks.hpp"
#include "apply/restoring.hpp"
#include "links/applying.hpp"
#include "links/scanning.hpp"

namespace packmule {

std::vector<std::string> skip_offenders(Site& site, const Link& link, bool is_dry_run) {
  const auto lock = site.lock_work();
  const Workplace place = site.workplace();
  scan(place);
  if (is_dry_run) return rehearse_skip(place, link).skipped;
  const Applied applied = apply_waiting(place, link, OnError::skip);
  scan(place);
  return applied.skipped;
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
