// What a user can see from outside, for the tests that go through the real program.
#pragma once

#include "tests/commands/each_pair.hpp"
#include "tests/support/dialect.hpp"
#include "tests/support/office.hpp"

namespace packmule::test::commands {
namespace fs = std::filesystem;

/// The value at a path such as `$.links[0].state`, as `Sql::rows` shows it, or `missing`.
std::string json_at(const std::string& json, const std::string& path);
/// One key of a link in `status --json`, in the same form.
std::string link_status(const Office& office, const std::string& site, const std::string& key, int link = 0);

/// The rows of a table, which may have a WHERE after it, sorted as text.
Lines rows_at(const Office& office, const std::string& site, const std::string& table);
/// All that is in the schema, packmule's own objects included.
Lines schema_at(const Office& office, const std::string& site);
/// The names of the application's tables.
Lines tables_at(const Office& office, const std::string& site);
/// How a site's engine names a unique `table.column` that was broken. `index` is its name, if it was given
/// one.
std::string broken_unique(const Office& office, const std::string& site, std::string column,
                          const std::string& index = {});

/// The message files that wait for a site.
std::vector<fs::path> messages_for(const Office& office, const std::string& site,
                                   const fs::path& folder = "drop");

/// Checks the exit code, and that the standard error has each of `parts`.
void check_outcome(const Outcome& outcome, int code, const Words& parts);
/// Checks that a pass at each site prints nothing and leaves no file.
void check_idle(const Office& office, const Words& sites);

/// The site hq, which publishes all that `sql` makes as `all`, and its child north, loaded and confirmed.
struct Pair : Office {
  explicit Pair(Engines engines, const std::string& sql = notes,
                const Words& link_options = {"--via", "drop"});
  /// SQLite at both ends.
  explicit Pair(const std::string& sql = notes, const Words& link_options = {"--via", "drop"})
      : Pair(Engines{}, sql, link_options) {}

  void settle() const { rounds({"hq", "north"}); }
  /// Checks that both ends hold these rows.
  void check_both(const std::string& table, const Lines& expected) const;

  static constexpr const char* notes =
      "CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT); INSERT INTO notes VALUES (1, 'one')";

  Sql hq = database("hq");
  Sql north = database("north");
};

/// The start of a statement that may select from `series`, whose `n` runs from `first` to `last`.
std::string with_series(int first, int last);

}  // namespace packmule::test::commands
