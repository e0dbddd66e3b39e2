// The server splits the script, as the argument of an EXECUTE in a DO block. There it refuses every statement
// that would end the transaction, or that cannot run in one.
#include "databases/postgres/script.hpp"

#include <fmt/format.h>

#include "databases/sql.hpp"
#include "databases/troubles.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

// The last statement of an EXECUTE may not be a SELECT INTO. An object that is in use, such as a table with
// deferred checks, is in use by the script itself, so that trying again would not help.
constexpr auto block = R"(
    BEGIN
      EXECUTE {} || E'\n; SELECT';
      SET CONSTRAINTS ALL IMMEDIATE;
    EXCEPTION WHEN object_in_use THEN RAISE '%', SQLERRM;
    END)";

/// Moves past spaces and comments, and then past the word, if it is there.
bool take(std::string_view& sql, std::string_view word) {
  for (;;) {
    sql.remove_prefix(std::min(sql.find_first_not_of(" \t\r\n"), sql.size()));
    const std::string_view end = sql.starts_with("--") ? "\n" : sql.starts_with("/*") ? "*/" : "";
    if (end.empty()) break;
    sql.remove_prefix(std::min(sql.find(end), sql.size() - end.size()) + end.size());
  }
  if (!same_name(sql.substr(0, word.size()), word)) return false;
  sql.remove_prefix(word.size());
  return true;
}

/// What stands between a first BEGIN and a last COMMIT, if it has both.
std::string_view unwrapped(std::string_view script) {
  std::string_view body = script;
  if (!take(body, "BEGIN") && !take(body, "START")) return script;
  take(body, "TRANSACTION");
  if (!take(body, ";")) return script;
  const size_t commit = lower_case(body).rfind("commit");
  if (commit == std::string::npos) return script;
  std::string_view rest = body.substr(commit);
  for (const char* word : {"COMMIT", "TRANSACTION", ";", ""}) take(rest, word);
  return rest.empty() ? body.substr(0, commit) : script;
}

/// Differs once this transaction has written, truncated, rewritten or replaced a replicated table.
std::string traces_of_writes(Connection& connection, const Capture& capture) {
  std::vector<std::string> leaves;
  for (const Table& table : capture.tables()) {
    if (table.is_only_watched()) continue;
    for (const ObjectId leaf : capture.sighting(table.id)->layout.leaves)
      leaves.push_back(std::to_string(leaf));
  }
  return connection
      .query(R"(
      SELECT string_agg(concat_ws(' ', pg_relation_filenode(leaf), pg_stat_get_xact_tuples_inserted(leaf),
                                  pg_stat_get_xact_tuples_updated(leaf), pg_stat_get_xact_tuples_deleted(leaf)), ' ') ||
             CASE WHEN current_setting('track_counts')::bool THEN '' ELSE clock_timestamp()::text END
      FROM unnest($1::oid[]) AS leaf)",
             {"{" + join(leaves, ",") + "}"})
      .first()[0];
}

}  // namespace

bool run_script(Connection& connection, Capture& capture, const std::string& sql) {
  check_script(sql);
  const auto run = [&] {
    for (const char* setting : {"session_replication_role", "search_path", "timezone", "datestyle",
                                "enable_hashjoin", "enable_mergejoin"})
      connection.query(fmt::format("RESET {}", setting));
    connection.query("DO " + literal(fmt::format(block, literal(unwrapped(sql)))));
  };
  const auto traces = traces_of_writes(connection, capture);
  try {
    if (const auto refusal = connection.attempt_anything([&] { connection.lend(run); }))
      throw Error(*refusal);
    capture.verify();
  } catch (const Error& error) {
    fail_script(error);
  }
  return traces_of_writes(connection, capture) != traces;
}

}  // namespace packmule::postgres
