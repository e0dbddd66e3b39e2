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

std::optional<std::string> copy_of(const std::string& sql, bool on_replicated_table, Capture& capture) {
  const auto lexemes = lex(sql);
  const Lexemes head = Lexemes(lexemes).first(find_body(lexemes) + 1);
  const bool may_veto = on_replicated_table && !head[3].is("AFTER");
  std::string body;
  bool writes = false;
  if (head[3].is("INSTEAD")) {  // A view can be written only while it has such a trigger, even an idle one.
    body = "SELECT 1; ";
    writes = true;
  }
  for (Lexemes rest = Lexemes(lexemes).subspan(head.size()); rest.size() > 1;) {
    const Lexemes statement = rest.first(find_outside(rest, ";"));
    rest = rest.subspan(std::min(rest.size(), statement.size() + 1));
    const auto written = table_written_by(statement);
    const bool raises = std::ranges::any_of(statement, [](const Lexeme& word) { return word.is("RAISE"); });
    if (written ? capture.table_named(*written).has_value() : may_veto && raises) continue;
    writes = writes || written;
    body += text_of(statement) + "; ";
  }
  return writes ? std::optional(fmt::format("CREATE TEMP {} {}END", text_of(head.subspan(1)), body))
                : std::nullopt;
}

}  // namespace

std::set<std::string> copy_user_triggers(Connection& connection, Capture& capture) {
  std::vector<std::string> statements;
  for (auto old = connection.query("SELECT name FROM temp.sqlite_master WHERE type = 'trigger'");
       old.step();) {
    statements.push_back("DROP TRIGGER temp." + quote(old.text(0)));
  }
  std::set<std::string> watched;
  auto trigger = connection.query(
      "SELECT sql, tbl_name FROM main.sqlite_master WHERE type = 'trigger' AND name NOT GLOB "
      "'packmule_[0-9]*'");
  while (trigger.step()) {
    if (auto copy = copy_of(trigger.text(0), capture.table_named(trigger.text(1)).has_value(), capture)) {
      statements.push_back(std::move(*copy));
      watched.insert(lower_case(trigger.text(1)));
    }
  }
  for (const auto& statement : statements) connection.execute(statement);
  return watched;
}

}  // namespace packmule::sqlite
