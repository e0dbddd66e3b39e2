#pragma once

#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sql.hpp"

namespace packmule::test {

using Words = std::vector<std::string>;

/// A folder in which a user types commands. The site NAME has the folder NAME and the database NAME.db, and
/// the folder `drop` is there to be a carrier.
class Office {
 public:
  Office() { std::filesystem::create_directory(path("drop")); }

  std::filesystem::path path(const std::filesystem::path& name) const { return scratch_ / name; }
  Sql database(const std::string& site) const { return Sql(path(site + ".db")); }

  /// How to start: packmule -C SITE WORDS...
  Launch launch(const std::string& site, const Words& words) const;
  Outcome attempt(const std::string& site, const Words& words) const { return run(launch(site, words)); }
  /// The same, but throws, with all that it printed, unless it exits with 0.
  Outcome must(const std::string& site, const Words& words) const;

  /// Makes the site's database from `sql`, and a site of it.
  void init(const std::string& site, const std::string& sql) const;
  /// Saves NAME.toml and publishes it.
  void publish(const std::string& site, const std::string& name, const std::string& toml) const;
  /// Invites a child and has it join.
  void add_child(const std::string& parent, const std::string& child, const std::string& subscription,
                 const Words& options = {"--via", "drop"}) const;
  /// A pass at each site in turn, so many times over. Each must exit with 0.
  void rounds(const Words& sites, int count = 3) const;

  /// The files below a folder, in order.
  std::vector<std::filesystem::path> files(const std::filesystem::path& folder = "drop") const;

  /// NAME=VALUE, for every command.
  Words environment;

 private:
  Scratch scratch_;
};

}  // namespace packmule::test
