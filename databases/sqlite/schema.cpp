#include "databases/sqlite/schema.hpp"

#include <map>

#include "databases/sqlite/create_table.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

std::string collation_of(Connection& connection, const std::string& table, const std::string& column) {
  const char* collation = nullptr;
  if (sqlite3_table_column_metadata(connection.handle(), "main", table.c_str(), column.c_str(), nullptr,
                                    &collation, nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw connection.error();
  }
  return collation;
}

Kind kind_of(std::string_view declared_type, bool strict) {
  static const std::map<std::string, Kind> named = {
      {"bool", Kind::boolean},        {"boolean", Kind::boolean},    {"date", Kind::date},
      {"time", Kind::time},           {"datetime", Kind::timestamp}, {"timestamp", Kind::timestamp},
      {"timestamptz", Kind::instant}, {"uuid", Kind::uuid},          {"json", Kind::json},
      {"jsonb", Kind::json},          {"numeric", Kind::decimal},    {"decimal", Kind::decimal}};
  const auto type = lower_case(declared_type);
  if (const auto found = named.find(type.substr(0, type.find_first_of(" ("))); found != named.end())
    return found->second;
  switch (affinity_of(type, strict)) {
    case Affinity::none: return type.empty() || type == "any" ? Kind::text : Kind::blob;
    case Affinity::text: return Kind::text;
    case Affinity::real: return Kind::real;
    default: return !type.contains("int") ? Kind::decimal : Kind::integer;
  }
}

/// Returns the columns of the primary key.
std::vector<std::string> read_columns(Connection& connection, bool strict, TableSchema& schema) {
  std::vector<std::string> key;
  auto row = connection.query(
      R"(SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?, 'main'))",
      schema.name);
  while (row.step()) {
    ColumnSchema column{.column = {.name = row.text(0),
                                   .type = row.text(1),
                                   .generated = row.integer(5) != 0,
                                   .kind = kind_of(row.text(1), strict)},
                        .affinity = affinity_of(row.text(1), strict),
                        .collation = collation_of(connection, schema.name, row.text(0)),
                        .default_value = row.text(3),
                        .not_null = row.integer(2) != 0};
    const bool has_default = !column.default_value.empty() && !same_name(column.default_value, "NULL");
    column.column.required = column.not_null && !has_default && !column.column.generated;
    if (row.integer(4) != 0) key.push_back(column.name());
    schema.columns.push_back(std::move(column));
  }
  return key;
}

Lexemes without_order(Lexemes term) {
  const bool ordered = term.size() > 1 && (term.back().is("ASC") || term.back().is("DESC"));
  return term.first(term.size() - (ordered ? 1 : 0));
}

UniqueIndex read_unique_index(Connection& connection, const std::string& name, const std::string& sql) {
  const auto lexemes = lex(sql);
  const auto written_terms = items_in_parentheses(lexemes);
  UniqueIndex index;
  auto term = connection.query("SELECT cid, name, coll FROM pragma_index_xinfo(?, 'main') WHERE key", name);
  while (term.step()) {
    const bool is_expression = term.integer(0) < 0;
    index.terms.push_back(
        {.column = term.text(1),
         .sql = is_expression ? "(" + text_of(without_order(written_terms.at(index.terms.size()))) + ")"
                              : quote(term.text(1)),
         .collation = term.text(2)});
  }
  if (const size_t where = find_outside(lexemes, "WHERE"); where < lexemes.size()) {
    index.where = text_of(Lexemes(lexemes).subspan(where + 1));
  }
  return index;
}

void read_indexes(Connection& connection, TableSchema& schema) {
  auto index = connection.query(R"(
      SELECT i.name, i."unique", i.origin = 'pk', m.sql
      FROM (SELECT name, sql, rowid AS made FROM main.sqlite_master WHERE type = 'index' AND tbl_name = ?1 COLLATE NOCASE) m
      JOIN pragma_index_list(?1, 'main') i USING (name)
      UNION SELECT name, 1, 1, NULL FROM pragma_index_list(?1, 'main') WHERE origin = 'pk'
      ORDER BY 3 DESC, 1)",
                                schema.name);
  while (index.step()) {
    const bool unique = index.integer(1) != 0;
    if (!index.text(3).empty()) schema.indexes.push_back({index.text(3), unique});
    if (!unique) continue;
    schema.uniques.push_back(read_unique_index(connection, index.text(0), index.text(3)));
    schema.uniques.back().primary = index.integer(2) != 0;
  }
}

Reaction reaction_named(const std::string& name) {
  if (name == "CASCADE") return Reaction::cascade;
  if (name == "SET NULL") return Reaction::set_null;
  return name == "SET DEFAULT" ? Reaction::set_default : Reaction::none;
}

std::vector<std::string> primary_key_of(Connection& connection, const std::string& table) {
  std::vector<std::string> key;
  auto column = connection.query("SELECT name FROM pragma_table_info(?, 'main') WHERE pk ORDER BY pk", table);
  while (column.step()) key.push_back(column.text(0));
  return key;
}

}  // namespace

std::string ColumnSchema::declaration() const {
  constexpr std::array types = {"BLOB", "TEXT", "NUMERIC", "REAL"};
  return fmt::format("{} {} COLLATE {}", quote(name()), types.at(static_cast<size_t>(affinity)),
                     quote(collation));
}

bool UniqueIndex::is_plain() const {
  return where.empty() && std::ranges::none_of(terms, &std::string::empty, &IndexTerm::column);
}

const ColumnSchema* TableSchema::find(std::string_view column) const {
  const auto found =
      std::ranges::find_if(columns, [&](const auto& each) { return same_name(each.name(), column); });
  return found == columns.end() ? nullptr : &*found;
}

Affinity affinity_of(std::string_view declared_type, bool strict) {
  const std::string type = lower_case(declared_type);
  const auto has = [&](std::string_view part) { return type.contains(part); };
  if (has("int")) return Affinity::numeric;  // INTEGER stores and compares as NUMERIC does.
  if (has("char") || has("clob") || has("text")) return Affinity::text;
  if (has("blob") || type.empty() || (strict && type == "any")) return Affinity::none;
  return has("real") || has("floa") || has("doub") ? Affinity::real : Affinity::numeric;
}

TableSchema read_schema(Connection& connection, const std::string& table) {
  auto entry = connection.query(
      "SELECT name, sql, encoding FROM main.sqlite_master, pragma_encoding WHERE type = 'table' AND name = ? "
      "COLLATE NOCASE",
      table);
  if (!entry.step()) throw Error(Remedy::person, fmt::format("there is no table {}", table));
  TableSchema schema{.name = entry.text(0), .sql = entry.text(1), .encoding = entry.text(2)};
  const auto lexemes = lex(schema.sql);
  const Lexemes options = CreateTable(lexemes).options;
  const auto has_option = [&](std::string_view word) { return find_outside(options, word) < options.size(); };

  const auto key = read_columns(connection, has_option("STRICT"), schema);
  read_indexes(connection, schema);
  // The one primary key that needs no index is the rowid under another name.
  if (!key.empty() && std::ranges::none_of(schema.uniques, &UniqueIndex::primary)) {
    schema.rowid_alias = key[0];
    schema.uniques.insert(schema.uniques.begin(),
                          {.terms = {{key[0], quote(key[0]), "BINARY"}}, .primary = true});
  } else if (!has_option("WITHOUT")) {
    for (const char* name : {"oid", "_rowid_", "rowid"}) {
      if (schema.find(name) == nullptr) schema.hidden_rowid = name;
    }
  }
  return schema;
}

std::vector<ForeignKey> read_foreign_keys(Connection& connection, const std::string& table) {
  std::vector<ForeignKey> keys;
  auto part = connection.query(
      R"(SELECT seq, "table", "from", "to", on_delete, on_update FROM pragma_foreign_key_list(?, 'main') ORDER BY id, seq)",
      table);
  while (part.step()) {
    if (part.integer(0) == 0)
      keys.push_back({.target = part.text(1),
                      .on_delete = reaction_named(part.text(4)),
                      .on_update = reaction_named(part.text(5))});
    keys.back().columns.push_back(part.text(2));
    if (part.value(3).has_bytes()) keys.back().target_columns.push_back(part.text(3));
  }
  for (ForeignKey& key : keys) {
    if (key.target_columns.empty()) key.target_columns = primary_key_of(connection, key.target);
  }
  std::erase_if(keys, [](const ForeignKey& key) { return key.columns.size() != key.target_columns.size(); });
  return keys;
}

}  // namespace packmule::sqlite
