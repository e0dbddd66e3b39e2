#pragma once

#include <map>

#include "tests/support/engines.hpp"
#include "tests/support/postgres_server.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sql.hpp"

namespace packmule::test {

using Words = std::vector<std::string>;

/// A folder in which a user types commands. The site NAME has the folder NAME, and the file NAME.db or a
/// database on the shared server. The site hq has the parent's engine. The folder `drop` is there to be a
/// carrier.
class Office {
 public:
  /// SQLite at every site, on a disk.
  Office() : Office({}, std::filesystem::temp_directory_path()) {}
  explicit Office(Engines engines, const std::filesystem::path& within = Scratch::in_memory());
  Office(const Office&) = delete;
  Office& operator=(const Office&) = delete;
  ~Office();

  std::filesystem::path path(const std::filesystem::path& name) const { return scratch_ / name; }

  Engine engine(const std::string& site) const;
  /// Whichever of two texts suits the site's engine.
  std::string either(const std::string& site, const std::string& for_sqlite,
                     const std::string& for_postgres) const {
    return engine(site) == Engine::sqlite ? for_sqlite : for_postgres;
  }
  /// The DATABASE for `init` or `join`. One of PostgreSQL's is created at its first mention.
  std::string address(const std::string& site) const;
  /// Gives a site a PostgreSQL database of the test's own making, before its first mention.
  void place(const std::string& site, const std::string& url) { urls_[site] = url; }
  Sql database(const std::string& site) const;

  /// How to start: packmule -C SITE WORDS...
  Launch launch(const std::string& site, const Words& words) const;
  Outcome attempt(const std::string& site, const Words& words) const { return run(launch(site, words)); }
  /// The same, but throws, with all that it printed, unless it exits with 0.
  Outcome must(const std::string& site, const Words& words) const;

  /// Makes the site's database from `sql`, by way of `schema_for`, and a site of it.
  void init(const std::string& site, const std::string& sql) const;
  /// Saves NAME.toml and publishes it.
  void publish(const std::string& site, const std::string& name, const std::string& toml) const;
  /// Invites a child and has it join.
  void add_child(const std::string& parent, const std::string& child, const std::string& subscription,
                 const Words& options = {"--via", "drop"}, const Words& join_options = {}) const;
  /// A pass at each site in turn, so many times over. Each must exit with 0.
  void rounds(const Words& sites, int count = 3) const;

  /// The files below a folder, in order.
  std::vector<std::filesystem::path> files(const std::filesystem::path& folder = "drop") const;

  /// NAME=VALUE, for every command.
  Words environment;

 private:
  Scratch scratch_;
  Engines engines_;
  mutable std::map<std::string, std::string> parents_;
  mutable std::map<std::string, std::string> urls_;
  mutable Words databases_to_drop_;
};

}  // namespace packmule::test
