#include "databases/sqlite/outline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "databases/sqlite/sql_text.hpp"
#include "model/decimal.hpp"
#include "model/packing.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

constexpr uint32_t digits_of_a_real = 15;

/// From the closest to the declared type to the loosest. Another engine would respell a key of most kinds.
std::vector<Kind> kinds_to_try(const Column& column, bool is_key) {
  if (column.type.empty()) return {is_key ? Kind::integer : Kind::text, Kind::text, Kind::blob};
  if (is_key && column.kind >= Kind::date) return {Kind::text, Kind::blob};
  if (column.kind == Kind::timestamp) return {Kind::timestamp, Kind::instant, Kind::integer, Kind::text};
  return {column.kind, column.kind == Kind::integer ? Kind::decimal : Kind::text, Kind::text, Kind::blob};
}

void outline_default(Connection& connection, const std::string& sql, ColumnOutline& outline) {
  const auto words = lower_case(sql);
  if (words.starts_with("current_") || words.find("'now')") != std::string::npos) {
    if (outline.kind >= Kind::date && outline.kind <= Kind::instant) outline.fallback = Fallback::now;
    return;
  }
  const bool is_constant =
      !sql.empty() && (lex(sql)[0].is_string() ? lex(sql).size() == 1
                                               : Decimal::parse(sql) || words == "true" || words == "false");
  if (!is_constant) return;
  auto row = connection.query("SELECT " + sql);
  row.step();
  const std::array constant = {row.value(0)};
  if (!looks_like(outline.kind, constant[0])) return;
  outline.fallback = Fallback::constant;
  outline.constant = packed(constant);
}

std::vector<IndexOutline> plain_indexes(Connection& connection, const Shape& shape,
                                        const std::vector<ColumnIndex>& columns) {
  const auto travels = [&](const std::string& name) {
    const auto index = shape.table.find(name);
    return index && !shape.table.columns[*index].generated && std::ranges::contains(columns, *index);
  };
  std::vector<IndexOutline> indexes;
  auto part = connection.query(R"(
      SELECT part.seqno, part.name, list."unique" FROM pragma_index_list(?, 'main') AS list,
        pragma_index_info(list.name, 'main') AS part WHERE NOT list.partial AND list.name NOT GLOB 'packmule_*' ORDER BY list.name, part.seqno)",
                               shape.table.name);
  while (part.step()) {
    if (part.integer(0) == 0) indexes.push_back({.unique = part.integer(2) != 0});
    indexes.back().columns.push_back(part.text(1));
  }
  const auto key = shape.column_list(shape.table.key_width);
  std::erase_if(indexes, [&](const IndexOutline& index) {
    return quote_all(index.columns) == key || !std::ranges::all_of(index.columns, travels);
  });
  return indexes;
}

std::string type_for(const ColumnOutline& column) {
  switch (column.kind) {
    case Kind::integer: return "INTEGER";
    case Kind::boolean: return "BOOLEAN";
    case Kind::real: return "REAL";
    case Kind::blob: return "BLOB";
    case Kind::decimal:
      if (column.precision == 0 || column.precision > digits_of_a_real) return "TEXT";
      return fmt::format("NUMERIC({},{})", column.precision, column.scale);
    default: return "TEXT";
  }
}

std::string default_for(const ColumnOutline& column) {
  if (column.fallback == Fallback::random_uuid) {
    return "(lower(hex(randomblob(4)) || '-' || hex(randomblob(2)) || '-4' || substr(hex(randomblob(2)), 2) "
           "|| '-' || "
           "substr('89ab', 1 + (random() & 3), 1) || substr(hex(randomblob(2)), 2) || '-' || "
           "hex(randomblob(6))))";
  }
  if (column.fallback == Fallback::now) {
    if (column.kind == Kind::instant) return "(datetime('now') || '+00:00')";
    return column.kind == Kind::date   ? "CURRENT_DATE"
           : column.kind == Kind::time ? "CURRENT_TIME"
                                       : "CURRENT_TIMESTAMP";
  }
  const auto constant = unpack(column.constant);
  if (constant.size() != 1 || constant[0].type() <= Type::null) return "NULL";
  if (constant[0].type() == Type::blob) return "x'" + hex(constant[0].bytes()) + "'";
  return constant[0].has_bytes() ? literal(constant[0].bytes()) : show(constant[0]);
}

}  // namespace

Outline make_outline(Connection& connection, const Shape& shape, const std::vector<ColumnIndex>& columns,
                     const std::vector<ForeignKey>& foreign_keys) {
  const Table& table = shape.table;
  std::vector<std::vector<Kind>> kinds;
  kinds.reserve(columns.size());
  for (const ColumnIndex i : columns) kinds.push_back(kinds_to_try(table.columns[i], i < table.key_width));
  auto row = connection.query(fmt::format(
      "SELECT {} FROM {} LIMIT 1000",
      list(columns.size(), ", ", [&](size_t i) { return shape.column(columns[i]); }), shape.name()));
  while (row.step()) {
    for (size_t i = 0; i < columns.size(); ++i)
      std::erase_if(kinds[i], [&](Kind kind) { return !looks_like(kind, row.value(static_cast<int>(i))); });
  }
  Outline outline{.indexes = plain_indexes(connection, shape, columns), .foreign_keys = foreign_keys};
  for (size_t i = 0; i < columns.size() && !table.columns[columns[i]].generated; ++i) {
    const ColumnSchema& column = shape.columns[columns[i]];
    outline.columns.push_back(
        {.kind = kinds[i].empty() ? Kind::blob : kinds[i].front(),
         .not_null = column.not_null,
         .place = static_cast<uint32_t>(shape.schema.find(column.name()) - shape.schema.columns.data())});
    outline_default(connection, column.default_value, outline.columns.back());
  }
  return outline;
}

std::string added_column(const TableDefinition& definition, size_t index) {
  const Column& column = definition.table.columns[index];
  const ColumnOutline& outline = definition.blueprint.outline.columns[index];
  const bool has_own_type = definition.table.dialect == Dialect::sqlite;
  auto text = quote(column.name) + (!has_own_type         ? " " + type_for(outline)
                                    : column.type.empty() ? ""
                                                          : " " + quote(column.type));
  if (outline.fallback != Fallback::constant || default_for(outline) == "NULL") return text;
  return text + (outline.not_null ? " NOT NULL" : "") + " DEFAULT " + default_for(outline);
}

Blueprint blueprint_from_outline(const TableDefinition& definition) {
  const Table& table = definition.table;
  const Outline& outline = definition.blueprint.outline;
  const auto name_of = [&](size_t i) { return quote(table.columns[i].name); };
  Blueprint blueprint;
  std::vector<std::string> items;
  for (const size_t i : outline.declared_order()) {
    const ColumnOutline& column = outline.columns[i];
    items.push_back(name_of(i) + " " + type_for(column));
    if (column.not_null || i < table.key_width) items.back() += " NOT NULL";
    if (column.fallback != Fallback::none) items.back() += " DEFAULT " + default_for(column);
  }
  items.push_back(fmt::format("PRIMARY KEY ({})", list(table.key_width, ", ", name_of)));
  for (const IndexOutline& index : outline.indexes) {
    if (index.unique) {
      items.push_back(fmt::format("UNIQUE ({})", quote_all(index.columns)));
      continue;
    }
    blueprint.after_rows.push_back(
        {fmt::format("CREATE INDEX IF NOT EXISTS {} ON {} ({})",
                     quote(fmt::format("{} by {}", table.name, join(index.columns, ", "))), quote(table.name),
                     quote_all(index.columns))});
  }
  for (const ForeignKey& key : outline.foreign_keys)
    items.push_back(foreign_key_clause(key, quote(key.target)));
  // As a rowid, a key that the parent does not generate would be generated here, outside any block.
  const bool must_be_given =
      table.key_width == 1 && outline.columns[0].kind == Kind::integer && !table.counted_key();
  blueprint.before_rows = {{fmt::format("CREATE TABLE {} (\n  {}\n){}", quote(table.name),
                                        join(items, ",\n  "), must_be_given ? " WITHOUT ROWID" : "")}};
  return blueprint;
}

}  // namespace packmule::sqlite
