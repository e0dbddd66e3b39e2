#include "agent/migrating.hpp"

#include "links/keys.hpp"
#include "links/scanning.hpp"
#include "transports/files.hpp"

namespace packmule {
namespace {

void lift_capture(Site& site) {
  scan(site.workplace());  // What is in the log keeps its old values, and so can be merged.
  site.database().lift_capture();
}

}  // namespace

void migrate(Site& site, const std::function<void()>& migration) {
  const auto lock = site.lock_work();
  lift_capture(site);
  try {
    migration();
  } catch (const Error& failure) {
    site.report().failure(failure);
  }
  scan(site.workplace());
  tend_keys(site.workplace());
}

void begin_migration(Site& site) {
  if (site.is_migrating()) return;
  const auto lock = site.lock_work();
  lift_capture(site);
  write_file(site.migration_mark(), "", owner_only);
}

bool end_migration(Site& site) {
  const bool was_migrating = std::filesystem::remove(site.migration_mark());
  const auto lock = site.lock_work();
  scan(site.workplace());
  tend_keys(site.workplace());
  return was_migrating;
}

}  // namespace packmule
