#pragma once

#include "tests/support/office.hpp"

namespace packmule::test::recovery {

/// A copy of a site's folder and database, to which nobody may be connected. On PostgreSQL it lacks the slot.
class Backup {
 public:
  Backup(const Office& office, std::string site);
  Backup(const Backup&) = delete;
  Backup& operator=(const Backup&) = delete;
  ~Backup();

  /// `part` is "database", "folder" or "both".
  void restore(std::string_view part) const;
  /// Puts both in the place of another site, which has the same name in its own eyes.
  void clone_as(const std::string& twin) const;

 private:
  void put_database(const std::string& site) const;
  void put_folder(const std::string& site) const;

  const Office& office_;
  std::string site_;
  Scratch shelf_{Scratch::in_memory()};
  std::string template_;
};

}  // namespace packmule::test::recovery
