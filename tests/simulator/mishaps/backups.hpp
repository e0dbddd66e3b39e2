#pragma once

#include "tests/simulator/mishaps/account.hpp"

namespace packmule::test::mishaps {

/// Puts these bytes in the place of a SQLite database that nobody has open, and of its journals.
void replace_database_file(const std::string& path, std::string_view bytes);

/// A site's database and folder, as they were at one moment.
class Backup {
 public:
  /// With SQLite, it may be taken between the commits of a pass. With PostgreSQL, the site is stopped for it.
  Backup(Fleet& fleet, Account& account, Member& at);

  /// Both are for a site that is stopped.
  void restore_database(const Member& to) const;
  void restore_folder(const Member& to) const;

 private:
  Account& account_;
  Recollection recollection_;
  std::string queue_;
  std::string file_;
  std::optional<RentedDatabase> copy_;
};

}  // namespace packmule::test::mishaps
