#include "databases/postgres/where.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "databases/postgres/describe.hpp"
#include "databases/postgres/row_set.hpp"
#include "databases/sql.hpp"
#include "databases/troubles.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

// The catalog calls a function stable if it heeds the session's settings, which are pinned, but also if it
// reads the clock or the database.
constexpr auto unsteady_functions = R"(
    SELECT p.proname, p.pronamespace = 'pg_catalog'::regnamespace OR made_by.objid IS NOT NULL
    FROM regexp_matches($1, ':(?:op)?funcid (\d+)', 'g') AS called (id) JOIN pg_proc p ON p.oid = called.id[1]::oid
    LEFT JOIN pg_depend made_by ON classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'
    WHERE p.provolatile = 'v' OR p.provolatile = 's' AND (
      p.pronamespace <> 'pg_catalog'::regnamespace AND made_by.objid IS NULL OR p.proname = 'age' AND p.pronargs = 1 OR
      p.proname ~ '^(now$|(transaction|statement)_timestamp|current_|session_|pg_|txid_|has_|inet_(client|server))|_to_xml'))";

[[noreturn]] void refuse(std::string_view cause) { throw Error(Remedy::person, std::string(cause)); }

/// The server reads such a word as the time of parsing, and keeps only the result.
bool names_the_present(const std::string& written, const std::string& parsed) {
  return std::ranges::any_of(std::array{"'now", "'today", "'tomorrow", "'yesterday"}, [&](const char* word) {
    return lower_case(written).find(word) != std::string::npos &&
           lower_case(parsed).find(word) == std::string::npos;
  });
}

// The view's own query, and those of the views that it reads.
constexpr auto trees_query = R"(
    WITH RECURSIVE reached (id) AS (
      SELECT 'packmule.trial'::regclass::oid
      UNION SELECT refobjid FROM reached JOIN pg_class v ON v.oid = id AND v.relkind = 'v' JOIN pg_rewrite r ON r.ev_class = id
            JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_class'::regclass)
    SELECT id::regclass, c.relkind = 'v', ev_action::text, pg_get_viewdef(id), coalesce(pg_partition_root(id), id)::regclass
    FROM reached JOIN pg_class c ON c.oid = id LEFT JOIN pg_rewrite ON ev_class = id AND c.relkind = 'v')";

/// A row of NULLs with the table's columns, which depends on no table.
std::string hollow(const Shape& shape) {
  return fmt::format("(SELECT {})", list(shape.columns.size(), ", ", [&](size_t i) {
                       return fmt::format("NULL::{}{} AS {}", shape.columns[i].bound_type,
                                          shape.columns[i].collation, shape.column(i));
                     }));
}

void check_tree(Connection& connection, const std::string& tree) {
  if (tree.contains("{SQLVALUEFUNCTION") || tree.contains("{TABLESAMPLE")) refuse(unsteady_where);
  for (const Cells& function : connection.query(unsteady_functions, {tree})) {
    if (function.is_true(1)) refuse(unsteady_where);
    refuse(
        fmt::format("it calls {}, which is not IMMUTABLE, so rows might come and go with no change to send; "
                    "declare it so if it is",
                    function[0]));
  }
  // The server records no dependency on its own catalogs, whose numbers are low.
  if (connection.any(
          R"(SELECT FROM regexp_matches($1, ':relid (\d+)', 'g') AS used (id) WHERE id[1]::int8 BETWEEN 1 AND 16383)",
          {tree}))
    refuse("it reads a system catalog, whose changes cannot be watched");
}

std::vector<std::string> check_condition(Connection& connection, const std::string& from,
                                         const std::string& condition) {
  check_where_size(condition);
  const Scope trial(connection, Scope::write);
  // Text that closed the one kind of bracket would not get past the other.
  connection.query(
      fmt::format("CREATE VIEW packmule.trial AS SELECT ARRAY[{}\n] IS NULL AS bracketed FROM {} WHERE {}",
                  condition, from, enclose(condition)));
  std::set<std::string> tables;
  for (const Cells& reached : connection.query(trees_query)) {
    if (reached[0] == "packmule.trial" && names_the_present(condition, reached[3])) refuse(unsteady_where);
    if (reached.is_true(1)) {
      check_tree(connection, reached[2]);
      continue;
    }
    const auto table = find_table(connection, reached[4]);
    if (!table || !table->obstacle.empty())
      refuse(fmt::format("it reads {}, whose changes cannot be watched{}", reached[0],
                         table ? ": " + table->obstacle : ""));
    tables.insert(table->name);
  }
  return {tables.begin(), tables.end()};
}

}  // namespace

std::vector<std::string> check_where(Connection& connection, const Shape& shape, const std::string& where) {
  const auto alias = quote(short_name(shape.table.name));
  auto tables = check_condition(connection, hollow(shape) + " AS " + alias, where);
  const auto wanted = columns_in(shape, where);
  const RowSet no_rows(shape, {}, inputs_of(shape, wanted));
  connection.query(
      fmt::format("SELECT FROM {} AS {} WHERE {}", no_rows.stand_in(wanted), alias, enclose(where)),
      no_rows.parameters());
  return tables;
}

void check_join(Connection& connection, const Shape& follower, const Shape& followed,
                const Joining& joining) {
  const auto from =
      fmt::format("{} AS {}, {} AS {}", hollow(follower), quote(joining.alias_of(Toward::followers)),
                  hollow(followed), quote(joining.alias_of(Toward::followed)));
  if (!check_condition(connection, from, joining.follows.on).empty()) refuse(subquery_in_join);
}

}  // namespace packmule::postgres
