#pragma once

#include "agent/lock.hpp"
#include "agent/site_file.hpp"
#include "delivery/link.hpp"
#include "links/workplace.hpp"

namespace packmule {

struct World {
  const Clock& clock;
  Random& random;
  Report& report;
};

/// Who a site is.
struct Identity {
  uint64_t format = 1;  ///< Of everything in the store.
  Owner owner;
  SiteNumbers numbers;
  uint32_t numbers_given =
      0;  ///< To children, from the top down, so that those after our own stay free the longest.
  Key listener_secret{};
  bool uninstalled = false;

  static auto fields(auto& self) {
    return std::tie(self.format, self.owner, self.numbers, self.numbers_given, self.listener_secret,
                    self.uninstalled);
  }
};

using StoredIdentity = Shelf<ShelfName::site, Identity>;

std::filesystem::path queue_folder_in(const std::filesystem::path& site_folder);

/// One database and its agent's folder.
class Site {
 public:
  /// Throws if the folder is no site.
  Site(const std::filesystem::path& folder, World world);

  const std::filesystem::path& folder() const { return folder_; }
  const SiteName& name() const { return name_; }
  const Identity& identity() const { return identity_; }
  const CarrierSettings& carrier_settings() const { return file_.carriers; }
  Store& store() { return store_; }
  Report& report() const { return world_.report; }
  Time now() const { return world_.clock.now(); }
  Post post() { return {store_, world_.clock, world_.random, world_.report}; }
  Workplace workplace() { return {post(), database(), identity_.numbers}; }

  /// Opened when it is first needed. Throws if it is not this site's.
  Database& database();
  /// Throws if there is none of this name.
  Link link_named(std::string_view name) const;
  /// Throws if `uninstall` has been run, even since the site was opened.
  void require_installed() const;

  /// For all of a `run`, which does not wait for another.
  FileLock lock_run() const { return {store_.folder() / "run.lock", Duration(0)}; }
  /// For scanning, applying, and changing what is published to whom.
  FileLock lock_work() const;

  /// The file that exists between `migrate --begin` and `migrate --end`.
  std::filesystem::path migration_mark() const { return store_.folder() / "migrating"; }
  bool is_migrating() const { return std::filesystem::exists(migration_mark()); }

 private:
  std::filesystem::path folder_;
  World world_;
  SiteFile file_;
  Store store_;
  Identity identity_;
  SiteName name_;
  std::unique_ptr<Database> database_;
};

}  // namespace packmule
