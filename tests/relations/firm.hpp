// A parent and its children, for the tests of rows that change hands.
#pragma once

#include <fmt/core.h>

#include "tests/commands/observing.hpp"

/// A TEST_CASE whose body runs with each engine as the parent, and the other as its children.
#define TEST_EACH_PARENT(name) PACKMULE_PARENTS_AT(name, __COUNTER__)

#define PACKMULE_PARENTS_AT(name, line) PACKMULE_PARENTS_BODY(name, line)
#define PACKMULE_PARENTS_BODY(name, line)                                                               \
  static void with_parent_##line(Engines engines);                                                      \
  TEST_CASE(name, "[relations]") {                                                                      \
    const Engines engines =                                                                             \
        GENERATE(Engines{Engine::sqlite, Engine::postgres}, Engines{Engine::postgres, Engine::sqlite}); \
    INFO(name_of(engines));                                                                             \
    with_parent_##line(engines);                                                                        \
  }                                                                                                     \
  static void with_parent_##line(Engines engines)

namespace packmule::test::relations {
using commands::check_idle;
using commands::check_outcome;
using commands::json_at;
using commands::link_status;
using commands::messages_for;
using commands::rows_at;
using commands::schema_at;
using commands::tables_at;
using commands::with_series;

/// The site hq, which publishes `toml` as `sales`.
struct Firm : Office {
  /// Each of `children` is a name and its subscription. They are loaded and confirmed.
  Firm(Engines engines, const std::string& sql, const std::string& toml,
       const std::vector<std::pair<std::string, std::string>>& children = {{"ann", "sales=1"}});

  void grow(const std::string& parent, const std::string& child, const std::string& subscription);
  /// Passes at every site, children first, so that what the sites wrote crosses.
  void settle(int count = 2) const { rounds(sites, count); }
  /// Runs SQL at a site, and settles.
  void write(const std::string& site, const std::string& sql) const;
  /// Gives what `publish` makes of a definition, with these flags.
  Outcome try_publish(const std::string& toml, const Words& flags = {}) const;

  /// The `id` of each row in order, such as `1 2 5`. The table may have a WHERE after it.
  std::string ids(const std::string& site, const std::string& table) const;
  /// Checks that a child has just the rows of hq's table that pass `where`.
  void check_holds(const std::string& child, const std::string& table,
                   const std::string& where = "true") const;
  /// Each change in the messages that wait for a child, such as `insert invoices 10`, sorted.
  Lines mail(const std::string& child) const;
  /// Each entry of a site's conflict log, such as `refused invoices`, sorted.
  Lines conflicts(const std::string& site = "hq") const;

  Words sites = {"hq"};
  Sql hq = database("hq");
};

/// Rep 1 has the customers 1, 2 and 3, and rep 2 has 4. Customer N has the invoice N0, with the lines N00 and
/// N01, which sell the tracks N and 5. Nobody has bought track 6. Invoice 90 has no customer.
extern const std::string music_store;
/// Customers by rep, their invoices, and those invoices' lines.
extern const std::string sales;
/// To add to `sales`: only the tracks that a rep has sold.
extern const std::string sold_tracks;

/// Checks the three tables of `sales` at a child against plain SQL at hq. `reps` is a list, such as `1, 2`.
void check_sales(const Firm& firm, const std::string& child, const std::string& reps);

}  // namespace packmule::test::relations
