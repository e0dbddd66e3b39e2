// Sites to which a test does what years and operators do, through the real program.
#pragma once

#include "tests/fleets/fleet.hpp"

namespace packmule::test::recovery {

using commands::check_idle;
using commands::check_outcome;
using commands::json_at;
using commands::link_status;
using commands::rows_at;
using commands::with_series;

constexpr Engines both_postgres{Engine::postgres, Engine::postgres};

/// The site hq, which publishes what `sql` makes as `all`. It keeps no connection open, so a database can be
/// replaced.
struct Shop : Office {
  explicit Shop(Engines engines = {}, const std::string& sql = usual_tables,
                const std::string& toml = usual_rules);

  /// Adds a site, which has yet to run.
  void invite(const std::string& parent, const std::string& child, const std::string& subscription = "all",
              Words invitation = {}, const Words& joining = {});
  /// Adds north, loaded and confirmed.
  void load_north(const Words& invitation = {}, const Words& joining = {});

  void write(const std::string& site, const std::string& sql) const { database(site)(sql); }
  void add_note(const std::string& site, int id) const;
  void add_stock(const std::string& site, int id, int amount) const;
  /// Writes so that capture does not see it. Nothing may be waiting for a scan.
  void drift(const std::string& site, const std::string& sql) const;

  /// Rounds of passes at every site, children first. Returns how many bytes they sent.
  uintmax_t settle(int rounds = 3) const;
  /// One pass, and how many bytes it sent.
  uintmax_t pass(const std::string& site) const;
  /// Eight rounds, after which every link must be `ok` and silent.
  void recover() const;

  void check_all(const std::string& query, const Lines& expected) const;
  Lines conflicts(const std::string& site, const Words& keys) const {
    return fleets::conflicts_at(*this, site, keys);
  }

  /// The notes 1 to 3, and the stock 1 to 6, of which there is none.
  static constexpr const char* usual_tables = R"(
      CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'a'), (2, 'b'), (3, 'c');
      CREATE TABLE stock (id int PRIMARY KEY, quantity int);
      INSERT INTO stock VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0))";
  static constexpr const char* usual_rules =
      "[tables.notes]\n[tables.stock]\nresolve = { quantity = \"add\" }\n";
  static constexpr const char* note_ids = "SELECT id FROM notes ORDER BY id";

  Words sites = {"hq"};
};

/// Makes the table `lines`, with so many rows whose text compresses badly. It is the same on every engine.
std::string many_lines(int count);
uintmax_t bytes_of_lines(const Office& office, const std::string& site);

}  // namespace packmule::test::recovery
