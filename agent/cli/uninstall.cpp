#include "agent/cli/command.hpp"
#include "agent/cli/conflict_text.hpp"
#include "agent/founding.hpp"
#include "delivery/stream.hpp"
#include "links/scanning.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule::cli {
namespace {

/// The conflict log holds the only copy of the values that lost.
void save_conflicts(const Invocation& call, Database& database, const std::filesystem::path& folder) {
  std::string text;
  const size_t count = write_conflicts_as_json(database, [&](std::string_view piece) { text += piece; });
  if (count == 0) return;
  const auto file =
      folder / fmt::format("conflicts-{}.json", call.world.clock.now().time_since_epoch().count());
  write_file(file, text, owner_only);
  call.console.print(fmt::format("Saved {} to {}.", counted(count, "conflict"), file.string()));
}

/// Whether the queue now has all that the peers are owed. A broken site can still be uninstalled.
bool scan_if_possible(Site& site) {
  try {
    scan(site.workplace());
    return true;
  } catch (const Error& error) {
    if (error.remedy() == Remedy::try_later) throw;
    return false;
  }
}

void warn_of_unconfirmed(Site& site, bool is_scanned) {
  const auto store = site.store().read();
  for (const Link& link : all_links(store)) {
    if (is_scanned && !stream_of(store, link.id).has_unconfirmed()) continue;
    site.report().warning({Remedy::person,
                           fmt::format("{} may lack changes that were made here", link.peer.text()),
                           "Those changes stay in this database, but will not be sent."});
  }
}

void uninstall(const Invocation& call) {
  if (const auto typed = call.arguments.find("database")) {
    const auto database = open_database(call.address(*typed), {});
    if (!database->owner()) return call.console.print("It holds nothing of packmule's.");
    save_conflicts(call, *database, ".");
    database->uninstall();
  } else {
    Site site = call.open_site();
    const auto lock = site.lock_work();
    save_conflicts(call, site.database(), site.folder());
    const bool is_scanned = scan_if_possible(site);
    uninstall_site(site);
    warn_of_unconfirmed(site, is_scanned);
  }
  call.console.print("Removed all that packmule added. The application's rows are as they were.");
}

}  // namespace

Command uninstall_command() {
  return {"uninstall",
          {},
          "Remove capture and packmule's tables from the database",
          {{"database", "DATABASE", "For a database that has lost its site, or is a copy"}},
          uninstall};
}

}  // namespace packmule::cli
