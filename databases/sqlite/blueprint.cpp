#include "databases/sqlite/blueprint.hpp"

#include "databases/sqlite/create_table.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

Lexemes from_parentheses(Lexemes lexemes) { return lexemes.subspan(find_outside(lexemes, "(")); }

class Cutter {
 public:
  Cutter(const Shape& shape, const std::vector<ColumnIndex>& columns,
         const std::vector<ForeignKey>& foreign_keys)
      : foreign_keys_(foreign_keys) {
    for (const ColumnSchema& column : shape.schema.columns) {
      const auto index = shape.table.find(column.name());
      if (!index || !std::ranges::contains(columns, *index)) hidden_.push_back(column.name());
    }
  }

  /// The first hidden column that the text speaks of.
  std::optional<std::string> hidden_in(Lexemes lexemes) const {
    const auto found =
        std::ranges::find_if(hidden_, [&](const auto& name) { return mentions(lexemes, name); });
    return found == hidden_.end() ? std::nullopt : std::optional(*found);
  }

  /// In the list of a key or an index, SQLite takes even a string for the name of a column.
  bool indexes_hidden(Lexemes lexemes) const {
    const auto is_hidden = [&](Lexemes item) {
      return item[0].is_string() &&
             std::ranges::any_of(hidden_, [&](const auto& name) { return same_name(item[0].name(), name); });
    };
    return hidden_in(lexemes) || std::ranges::any_of(items_in_parentheses(lexemes), is_hidden);
  }

  std::string table(const TableSchema& schema) {
    const auto lexemes = lex(schema.sql);
    const CreateTable parts(lexemes);
    std::vector<std::string> items;
    for (const ColumnText& column : parts.columns) {
      if (!std::ranges::contains(hidden_, column.name())) items.push_back(cut(column));
    }
    for (const Clause& constraint : parts.constraints) {
      if (keeps(constraint, {})) items.push_back(text_of(constraint.whole));
    }
    if (hidden_.empty() && !dropped_any_) return schema.sql;
    return fmt::format("CREATE TABLE {} (\n  {}\n){}{}", quote(schema.name), join(items, ",\n  "),
                       parts.options.empty() ? "" : " ", text_of(parts.options));
  }

 private:
  std::string cut(const ColumnText& column) {
    std::string text = text_of(column.name_and_type);
    for (const Clause& clause : column.clauses) {
      if (const auto input = hidden_in(from_parentheses(clause.body)); input && clause.generates()) {
        throw Error(Remedy::person,
                    fmt::format("{} is generated from {}, which is left out", column.name(), *input));
      }
      if (keeps(clause, {column.name()})) text += " " + text_of(clause.whole);
    }
    return text;
  }

  bool keeps(const Clause& clause, std::vector<std::string> columns) {
    if (clause.is("FOREIGN")) {
      for (const Lexemes item : items_in_parentheses(clause.body)) columns.push_back(item[0].name());
    }
    const size_t references = find_outside(clause.body, "REFERENCES");
    const Lexemes terms = from_parentheses(clause.body);
    const bool kept = references < clause.body.size()
                          ? is_wanted(columns, clause.body[references + 1].name())
                          : clause.is("DEFAULT") ||
                                !(clause.is("UNIQUE") || clause.is("PRIMARY") ? indexes_hidden(terms)
                                                                              : hidden_in(terms).has_value());
    dropped_any_ = dropped_any_ || !kept;
    return kept;
  }

  bool is_wanted(const std::vector<std::string>& columns, const std::string& target) const {
    return std::ranges::any_of(foreign_keys_, [&](const ForeignKey& key) {
      return same_name(key.target, target) && std::ranges::equal(key.columns, columns, same_name);
    });
  }

  const std::vector<ForeignKey>& foreign_keys_;
  std::vector<std::string> hidden_;
  bool dropped_any_ = false;
};

}  // namespace

Blueprint make_blueprint(const Shape& shape, const std::vector<ColumnIndex>& columns,
                         const std::vector<ForeignKey>& foreign_keys) {
  Cutter cutter(shape, columns, foreign_keys);
  Blueprint blueprint{.before_rows = {{cutter.table(shape.schema)}}};
  for (const IndexText& index : shape.schema.indexes) {
    if (index.sql.contains(own_index_prefix) || cutter.indexes_hidden(from_parentheses(lex(index.sql))))
      continue;
    (index.unique ? blueprint.before_rows : blueprint.after_rows).push_back({index.sql});
  }
  return blueprint;
}

void build(Connection& connection, const std::string& statement) {
  const auto words = lex(statement);
  const bool creates =
      words.size() > 4 && words[0].is("CREATE") &&
      ((words[1].is("TABLE") && words[3].is("(")) || words[1].is("INDEX") || words[1].is("UNIQUE"));
  if (!creates) malformed("definition of a table: it would do more than create one");
  words[1].is("TABLE") ? connection.execute(statement) : connection.execute_sorting(statement);
}

void attach_scratch(Connection& connection) { connection.execute("ATTACH '' AS scratch"); }

std::string make_loose_copy(Connection& connection, const Shape& shape, std::string_view purpose) {
  const auto lexemes = lex(shape.schema.sql);
  std::vector<std::string> items;
  for (const ColumnText& column : CreateTable(lexemes).columns) {
    items.push_back(shape.schema.find(column.name())->declaration());
    for (const Clause& clause : column.clauses) {
      if (clause.is("DEFAULT") || clause.generates()) items.back() += " " + text_of(clause.body);
    }
  }
  const auto name = fmt::format("packmule_{}_{}_{}", purpose, shape.table.id.value,
                                connection.integer("PRAGMA schema_version"));
  const auto key = list(shape.table.key_width, ", ", [&](size_t i) {
    return shape.column(i) + " COLLATE " + quote(shape.key_collation(i));
  });
  connection.execute(fmt::format("CREATE TABLE IF NOT EXISTS scratch.{} ({})", name, join(items, ", ")));
  connection.execute(fmt::format("CREATE INDEX IF NOT EXISTS scratch.{0}_key ON {0} ({1})", name, key));
  return "scratch." + name;
}

}  // namespace packmule::sqlite
