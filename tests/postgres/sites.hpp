// Fleets with PostgreSQL at one end or both.
#pragma once

#include <fmt/core.h>

#include "tests/fleets/fleet.hpp"
#include "tests/support/server.hpp"

namespace packmule::test::postgres {
using commands::check_idle;
using commands::check_outcome;
using commands::json_at;
using commands::link_status;
using commands::rows_at;
using commands::schema_at;
using commands::tables_at;
using fleets::Fleet;

constexpr Engines both_postgres{Engine::postgres, Engine::postgres};
constexpr Engines to_sqlite{Engine::postgres, Engine::sqlite};
constexpr Engines from_sqlite{Engine::sqlite, Engine::postgres};

constexpr const char* notes =
    "CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'one');";

/// Publishes all of hq with these flags, and loads north.
void load_north(const Office& office, const Words& flags = {"--all"});

/// Settles, and checks that north has hq's rows of these tables, that nothing conflicted and that both fall
/// silent.
void check_level(const Office& office, const Words& tables);

/// A superuser's connection to a site's database on the shared server.
Sql superuser_at(const Office& office, const std::string& site);

}  // namespace packmule::test::postgres
