#include "agent/founding.hpp"

#include <sys/stat.h>

#include <cerrno>

#include "agent/homecoming.hpp"
#include "links/ancestry.hpp"
#include "model/text.hpp"

namespace packmule {
namespace fs = std::filesystem;
namespace {

std::optional<Identity> identity_in(const fs::path& folder) {
  if (!fs::exists(queue_folder_in(folder))) return std::nullopt;
  return StoredIdentity::get(Store(queue_folder_in(folder)).read());
}

void refuse_if_site(const fs::path& folder) {
  const auto earlier = identity_in(folder);
  if (!fs::exists(site_file_in(folder)) || (earlier && earlier->uninstalled)) return;
  throw Error(Remedy::person, fmt::format("{} is a site already", folder.string()),
              "Nothing was changed. Name another folder with -C.");
}

/// Returns whether it had to be made.
bool make_private_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(fs::absolute(folder).parent_path(), ignored);
  if (::mkdir(folder.c_str(), 0700) == 0) return true;
  if (errno == EEXIST && fs::is_directory(folder, ignored)) return false;
  throw system_failure("create " + folder.string());
}

struct Parent {
  Link link;
  bool is_adopting = false;
};

void make_queue(const fs::path& folder, const Identity& identity, const std::optional<Parent>& parent) {
  fs::remove(site_file_in(folder));
  fs::remove_all(queue_folder_in(folder));
  make_private_folder(queue_folder_in(folder));
  Store store(queue_folder_in(folder));
  auto first = store.write();
  StoredIdentity::put(first, identity);
  record_home(first, queue_folder_in(folder));
  LastScan::put(first, identity.owner.first_token);
  if (parent) Links::put(first, parent->link, parent->link.id);
  if (parent && parent->is_adopting) {
    Mishaps::put(first, {.adopts = true}, parent->link.id);
    change_stream(first, parent->link.id,
                  [](Stream& stream) { stream.break_off("this site has rows of its own"); });
  }
  first.commit();
  sync_folder(queue_folder_in(folder));
  sync_folder(folder);
  sync_folder(fs::canonical(folder).parent_path());
}

/// site.toml comes last, so a folder that has it is a whole site. What a killed attempt left is done again.
void found(const fs::path& folder, const SiteName& name, const std::string& address, Database& database,
           const SiteNumbers& numbers, const std::optional<Parent>& parent, Random& random) {
  if (const auto owner = database.owner()) {
    const auto earlier = identity_in(folder);
    if (!earlier || earlier->owner != owner) {
      throw Error(Remedy::person, fmt::format("{} belongs to the site {} already", address, owner->site),
                  fmt::format("Nothing was changed. If that site's folder is gone, or this is a copy of its "
                              "database, free it "
                              "with: packmule uninstall --database {}",
                              address));
    }
    database.uninstall();
  }
  database.check();
  Identity identity{.owner = {name.text(), random.draw<Token>()}, .numbers = numbers};
  random.fill(identity.listener_secret);
  const bool is_new = make_private_folder(folder);
  try {
    make_queue(folder, identity, parent);
    database.install(identity.owner);
  } catch (const Error&) {
    fs::remove_all(queue_folder_in(folder));
    if (is_new) fs::remove(folder);
    throw;
  }
  write_site_file(folder, address);
}

}  // namespace

void init_site(const fs::path& folder, const SiteName& name, const std::string& address, uint32_t sites,
               World world) {
  refuse_if_site(folder);
  found(folder, name, address, *open_database(address, {}), {sites, 0, sites}, std::nullopt, world.random);
}

void join_site(const fs::path& folder, const Ticket& ticket, const std::string& address, World world,
               JoinTerms terms) {
  refuse_if_site(folder);
  // The new database may be meant to lie in the new folder.
  if (fs::path(address).parent_path() / "" == fs::weakly_canonical(fs::absolute(folder)) / "")
    make_private_folder(folder);
  const auto database = open_database(address, {.create = true});
  auto occupied = ticket.tables;
  std::erase_if(occupied, [&](const std::string& table) { return !database->holds_rows(table); });
  if (!occupied.empty() && !terms.adopts && !database->owner()) {
    throw Error(Remedy::person, fmt::format("{} already has rows in {}", address, join(occupied, ", ")),
                "Nothing was changed, and the ticket is still good. To keep those rows, and send only what "
                "differs, add --adopt. Or join with a new database.");
  }
  Link parent = ticket.link;
  world.random.fill(parent.keys.seed);
  parent.allows_sql = terms.allows_sql;
  found(folder, ticket.child, address, *database, ticket.link.numbers,
        Parent{parent, terms.adopts && !occupied.empty()}, world.random);
}

void uninstall_site(Site& site) {
  site.database().uninstall();
  auto store = site.store().write();
  Identity identity = StoredIdentity::get(store).value();
  identity.uninstalled = true;
  StoredIdentity::put(store, identity);
  store.commit();
}

}  // namespace packmule
