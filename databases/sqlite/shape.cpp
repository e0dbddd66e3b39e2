#include "databases/sqlite/shape.hpp"

#include "databases/sqlite/sql_text.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

bool is_key_of(const UniqueIndex& index, const Table& table) {
  const auto in_key = [&](const IndexTerm& term) {
    return table.find(term.column).value_or(table.key_width) < table.key_width;
  };
  return index.is_plain() && index.terms.size() == table.key_width &&
         std::ranges::all_of(index.terms, in_key);
}

}  // namespace

Shape::Shape(Table captured, TableSchema live) : table(std::move(captured)), schema(std::move(live)) {
  for (const Column& column : table.columns) {
    const ColumnSchema* found = schema.find(column.name);
    if (found == nullptr)
      throw Error(Remedy::person, fmt::format("{} has no column {}", table.name, column.name));
    columns.push_back(*found);
  }
  if (table.is_only_watched()) return;
  const auto key =
      std::ranges::find_if(schema.uniques, [&](const auto& index) { return is_key_of(index, table); });
  if (key == schema.uniques.end()) {
    throw Error(Remedy::person, fmt::format("{} has no primary key or unique index on {}", table.name,
                                            column_list(table.key_width)));
  }
  key_index = *key;
}

std::string Shape::name() const { return "main." + quote(table.name); }

std::string Shape::column(size_t index) const { return quote(table.columns[index].name); }

std::string Shape::column_list(size_t count, std::string_view prefix) const {
  return list(count, ", ", [&](size_t i) { return std::string(prefix) + column(i); });
}

bool Shape::keyed_by_rowid() const { return key_index.primary && !schema.rowid_alias.empty(); }

const std::string& Shape::key_collation(size_t index) const {
  const auto names_it = [&](const IndexTerm& term) {
    return same_name(term.column, table.columns[index].name);
  };
  return std::ranges::find_if(key_index.terms, names_it)->collation;
}

std::string Shape::has_key(const std::function<std::string(size_t)>& key_part,
                           std::string_view prefix) const {
  return list(table.key_width, " AND ", [&](size_t i) {
    const auto own = std::string(prefix) + column(i);
    auto test = fmt::format("{} = {} COLLATE {}", own, key_part(i), quote(key_collation(i)));
    if (!same_name(key_collation(i), "BINARY"))
      test += fmt::format(" AND {} = {} COLLATE BINARY", own, key_part(i));
    if (columns[i].affinity == Affinity::none)
      test += fmt::format(" AND typeof({}) = typeof({})", own, key_part(i));
    return test;
  });
}

std::string Shape::has_bound_key() const {
  return has_key([](size_t i) { return fmt::format("?{}", i + 1); });
}

std::string_view Shape::abort_on_conflict() const {
  const auto is_clause = [](const Lexeme& a, const Lexeme& b) { return a.is("ON") && b.is("CONFLICT"); };
  const auto lexemes = lex(schema.sql);
  return std::ranges::adjacent_find(lexemes, is_clause) == lexemes.end() ? "" : "OR ABORT";
}

std::string Shape::copy_row(const std::string& from, const std::string& to, const std::string& extra) const {
  std::vector<std::string> stored;
  for (const ColumnSchema& column : schema.columns) {
    if (!column.column.generated) stored.push_back(quote(column.name()));
  }
  if (!extra.empty()) stored.push_back(extra);
  return fmt::format("INSERT {0} INTO {1} ({2}) SELECT {2} FROM {3} WHERE {4}", abort_on_conflict(), to,
                     join(stored, ", "), from, has_bound_key());
}

std::vector<std::string> Shape::inputs_of(const UniqueIndex& index) const {
  const auto text =
      list(index.terms.size(), " + ", [&](size_t i) { return index.terms[i].sql; }) + " + " + index.where;
  const auto lexemes = lex(text);
  std::vector<std::string> inputs;
  for (const ColumnSchema& column : schema.columns) {
    if (mentions(lexemes, column.name())) inputs.push_back(column.name());
  }
  return inputs;
}

std::string Shape::collides(const UniqueIndex& index, const ValueOf& other) const {
  const auto inputs = inputs_of(index);
  const auto other_row =
      list(inputs.size(), ", ", [&](size_t i) { return other(inputs[i]) + " AS " + quote(inputs[i]); });
  const auto of_other = [&](const std::string& expression) {
    return fmt::format("(SELECT {} FROM (SELECT {}) AS {})", expression, inputs.empty() ? "1" : other_row,
                       quote(table.name));
  };
  // A row outside a partial index collides with nothing, and its terms may not even be computable.
  const auto if_indexed = [&](const std::string& sql) {
    return index.where.empty() ? sql : fmt::format("CASE WHEN {} THEN {} END", index.where, sql);
  };
  auto test = list(index.terms.size(), " AND ", [&](size_t i) {
    const IndexTerm& term = index.terms[i];
    const auto value = term.column.empty() ? of_other(if_indexed(term.sql)) : other(term.column);
    return fmt::format("{} = {} COLLATE {}", term.sql, value, quote(term.collation));
  });
  return index.where.empty() ? test : fmt::format("({}) AND {}", index.where, test);
}

std::vector<std::string> choose_key(const TableSchema& schema) {
  const auto never_null = [&](const IndexTerm& term) {
    const ColumnSchema& column = *schema.find(term.column);
    return column.not_null && !column.column.generated;
  };
  std::vector<std::string> key;
  for (const UniqueIndex& index : schema.uniques) {
    if (!index.primary && !(index.is_plain() && std::ranges::all_of(index.terms, never_null))) continue;
    for (const IndexTerm& term : index.terms) key.push_back(term.column);
    break;
  }
  return key;
}

Table lay_out(const TableSchema& schema, const std::vector<std::string>& key) {
  Table table{.name = schema.name};
  std::vector<Column> columns;
  for (const ColumnSchema& column : schema.columns) columns.push_back(column.column);
  table.lay_out(columns, key);
  if (key.size() == 1) table.columns[0].counted = same_name(key[0], schema.rowid_alias);
  return table;
}

}  // namespace packmule::sqlite
