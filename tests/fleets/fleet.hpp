// Several sites that a test drives through the real program.
#pragma once

#include "tests/commands/observing.hpp"

namespace packmule::test::fleets {
using commands::broken_unique;
using commands::check_idle;
using commands::check_outcome;
using commands::json_at;
using commands::link_status;
using commands::rows_at;
using commands::with_series;

/// A line for each entry of a site's conflict log, with these of its keys, such as `kind` or `lost.name`.
Lines conflicts_at(const Office& office, const std::string& site, const Words& keys);

/// The site hq, which publishes what `sql` makes as `all`, and its child north, loaded and confirmed.
struct Fleet : Office {
  /// `definition` is the flags of `publish`, or else one word of TOML. `invitation` is for north.
  Fleet(Engines engines, const std::string& sql, const Words& definition = {"--all"},
        const std::string& subscription = "all", const Words& invitation = {});
  /// SQLite at every site.
  explicit Fleet(const std::string& sql, const Words& definition = {"--all"})
      : Fleet(Engines{}, sql, definition) {}

  /// Adds a site and loads it.
  void grow(const std::string& parent, const std::string& child, const std::string& subscription = "all",
            Words options = {});
  /// Passes at every site, children first, so that what the sites wrote crosses.
  void settle() const;
  /// Sends what north wrote, and gives hq's pass.
  Outcome send_up() const;
  /// Skips what holds a link, and has the other end hear of it.
  Outcome skip(const std::string& site, const std::string& link) const;

  void check_all(const std::string& table, const Lines& expected) const;
  Lines conflicts(const std::string& site, const Words& keys) const {
    return conflicts_at(*this, site, keys);
  }
  /// Restores every entry of a site's conflict log.
  Outcome restore_all(const std::string& site) const;

  Words sites = {"hq"};
  Sql hq = database("hq");
  Sql north = database("north");
};

}  // namespace packmule::test::fleets
