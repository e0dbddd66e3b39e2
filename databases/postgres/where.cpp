#include "databases/postgres/where.hpp"

#include <fmt/core.h>

#include <array>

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

}  // namespace

std::string enclose(const std::string& where) { return "(" + where + "\n)"; }

void check_where(Connection& connection, const Shape& shape, const std::string& where) {
  check_where_size(where);
  const Scope trial(connection, Scope::write);
  // Text that closed the one kind of bracket would not get past the other.
  connection.query(
      fmt::format("CREATE VIEW packmule.trial AS SELECT ARRAY[{}\n] IS NULL AS bracketed FROM {} WHERE {}",
                  where, shape.own_rows(), enclose(where)));
  const Result view = connection.query(
      "SELECT ev_action::text, pg_get_viewdef(ev_class) FROM pg_rewrite WHERE ev_class = "
      "'packmule.trial'::regclass");
  const auto tree = view.first()[0];
  if (tree.find("{SUBLINK") != std::string::npos)
    refuse("it has a subquery, and this version filters on a table's own columns only");
  if (tree.find("{SQLVALUEFUNCTION") != std::string::npos || names_the_present(where, view.first()[1]))
    refuse(unsteady_where);
  for (const Cells& function : connection.query(unsteady_functions, {tree})) {
    if (function.is_true(1)) refuse(unsteady_where);
    refuse(
        fmt::format("it calls {}, which is not IMMUTABLE, so rows might come and go with no change to send; "
                    "declare it so if it is",
                    function[0]));
  }
  const auto wanted = columns_in(shape, where);
  const RowSet no_rows(shape, {}, inputs_of(shape, wanted));
  connection.query(fmt::format("SELECT FROM {} AS {} WHERE {}", no_rows.stand_in(wanted),
                               quote(QualifiedName(shape.table.name).table), enclose(where)),
                   no_rows.parameters());
}

}  // namespace packmule::postgres
