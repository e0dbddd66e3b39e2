#include "databases/sqlite/user_triggers.hpp"

#include "databases/sqlite/sql_text.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

/// The index of BEGIN, which may also be the name of a column.
size_t find_body(Lexemes trigger) {
  constexpr std::array verbs = {"SELECT", "INSERT", "REPLACE", "UPDATE", "DELETE", "WITH", "VALUES"};
  size_t at = 0;
  const auto is_next = [&](const char* verb) { return trigger[at + 1].is(verb); };
  while (at + 2 < trigger.size() && !(trigger[at].is("BEGIN") && std::ranges::any_of(verbs, is_next))) ++at;
  return at;
}

std::optional<std::string> table_written_by(Lexemes statement) {
  if (statement[0].is("UPDATE")) return statement[statement[1].is("OR") ? 3 : 1].name();
  if (statement[0].is("DELETE")) return statement[2].name();
  const size_t into = find_outside(statement, "INTO");
  return into + 1 < statement.size() ? std::optional(statement[into + 1].name()) : std::nullopt;
}

/// The site that made a change has checked it. Only after the write may RAISE(IGNORE) end a trigger early.
bool would_veto(Lexemes statement, bool is_after) {
  for (size_t i = 0; i + 2 < statement.size(); ++i) {
    if (statement[i].is("RAISE") && !(is_after && statement[i + 2].is("IGNORE"))) return true;
  }
  return false;
}

/// Empty if the trigger has nothing to do here.
std::string body_to_run(Lexemes head, Lexemes rest, bool on_replicated_table, Capture& capture) {
  bool writes =
      head[3].is("INSTEAD");  // A view can be written only while it has such a trigger, even an idle one.
  std::string body = writes ? "SELECT 1; " : "";
  while (rest.size() > 1) {
    const Lexemes statement = rest.first(find_outside(rest, ";"));
    rest = rest.subspan(std::min(rest.size(), statement.size() + 1));
    const auto written = table_written_by(statement);
    if (written ? capture.table_named(*written).has_value()
                : on_replicated_table && would_veto(statement, head[3].is("AFTER")))
      continue;
    writes = writes || written;
    body += text_of(statement) + "; ";
  }
  return writes ? body : "";
}

std::optional<TriggerCopy> copy_of(const std::string& sql, bool on_replicated_table, Capture& capture) {
  const auto lexemes = lex(sql);
  const Lexemes head = Lexemes(lexemes).first(find_body(lexemes));
  const auto body =
      body_to_run(head, Lexemes(lexemes).subspan(head.size() + 1), on_replicated_table, capture);
  if (body.empty()) return std::nullopt;
  const size_t when = find_outside(head, "WHEN");
  return TriggerCopy{
      head[2].name(), text_of(head.first(find_outside(head, "ON")).subspan(3)),
      fmt::format("WHEN NOT EXISTS (SELECT 1 FROM temp.packmule_unwatched) AND ({}) BEGIN {}END",
                  when < head.size() ? text_of(head.subspan(when + 1)) : "1", body)};
}

}  // namespace

std::string TriggerCopy::sql(const std::string& prefix, const std::string& table) const {
  return fmt::format("CREATE TEMP TRIGGER {} {} ON {} {}", quote(prefix + name), event, table, rest);
}

std::map<std::string, TriggerCopies> copy_user_triggers(Connection& connection, Capture& capture) {
  std::vector<std::string> statements;
  for (auto old = connection.query("SELECT name FROM temp.sqlite_master WHERE type = 'trigger'");
       old.step();) {
    statements.push_back("DROP TRIGGER temp." + quote(old.text(0)));
  }
  std::map<std::string, TriggerCopies> copies;
  auto trigger = connection.query(
      "SELECT sql, tbl_name FROM main.sqlite_master WHERE type = 'trigger' AND name NOT GLOB "
      "'packmule_[0-9]*'");
  while (trigger.step()) {
    if (const auto copy =
            copy_of(trigger.text(0), capture.table_named(trigger.text(1)).has_value(), capture)) {
      statements.push_back(copy->sql("", "main." + quote(trigger.text(1))));
      copies[lower_case(trigger.text(1))].push_back(*copy);
    }
  }
  if (!copies.empty()) connection.execute("CREATE TEMP TABLE IF NOT EXISTS packmule_unwatched (mark)");
  for (const auto& statement : statements) connection.execute(statement);
  return copies;
}

void unwatched(Connection& connection, const std::function<void()>& step) {
  connection.execute("INSERT INTO temp.packmule_unwatched VALUES (1)");
  step();  // If it throws, the transaction is rolled back, and the mark with it.
  connection.execute("DELETE FROM temp.packmule_unwatched");
}

}  // namespace packmule::sqlite
