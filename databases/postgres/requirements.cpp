#include "databases/postgres/requirements.hpp"

#include <fmt/core.h>

#include "model/text.hpp"

namespace packmule::postgres {
namespace {

constexpr int oldest_version = 15;

constexpr auto lacks_query = R"(
    SELECT what, remedy FROM (VALUES
      (pg_is_in_recovery(), 'it is a standby', 'Name the primary server instead.'),
      (current_setting('wal_level') <> 'logical', 'wal_level is ' || current_setting('wal_level'),
       'ALTER SYSTEM SET wal_level = logical;  -- then restart the server'),
      ($1 AND (SELECT count(*) FROM pg_replication_slots) >= current_setting('max_replication_slots')::int, 'it has no replication slot free',
       format('ALTER SYSTEM SET max_replication_slots = %s;  -- then restart the server', current_setting('max_replication_slots')::int + 10)),
      ((SELECT NOT (rolreplication OR rolsuper) FROM pg_roles WHERE rolname = current_user), 'the role may not use a slot',
       format('ALTER ROLE %I REPLICATION;', current_user)),
      (NOT has_database_privilege(current_database(), 'CREATE'), 'the role may not create a publication',
       format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)),
      (NOT has_parameter_privilege('session_replication_role', 'SET'), 'the role may not write as a replica',
       format('GRANT SET ON PARAMETER session_replication_role TO %I;', current_user))
    ) AS requirement (is_lacking, what, remedy) WHERE is_lacking)";

}  // namespace

void check_requirements(Connection& connection, bool needs_new_slot) {
  if (const int version = connection.server_version() / 10'000; version < oldest_version) {
    throw Error(Remedy::person, fmt::format("{} is PostgreSQL {}", connection.address(), version),
                fmt::format("Nothing was changed. packmule needs version {} or later.", oldest_version));
  }
  std::vector<std::string> causes;
  std::vector<std::string> remedies;
  for (const Cells& lack : connection.query(lacks_query, {needs_new_slot ? "true" : "false"})) {
    causes.push_back(lack[0]);
    remedies.push_back(lack[1]);
  }
  if (causes.empty()) return;
  throw Error(Remedy::person, fmt::format("{} is not ready: {}", connection.address(), join(causes, "; ")),
              "Nothing was changed. Have a superuser run this, and try again:\n" + join(remedies, "\n"));
}

}  // namespace packmule::postgres
