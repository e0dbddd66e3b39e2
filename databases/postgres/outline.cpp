#include "databases/postgres/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "databases/postgres/values.hpp"
#include "databases/sql.hpp"
#include "model/packing.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

void outline_default(Connection& connection, const TableSchema& table, const ColumnSchema& column,
                     ColumnOutline& outline) {
  if (column.expression.empty()) return;
  const Result kinds = connection.query_often(R"(
      SELECT $3 ~* '^\(?(now\(\)|current_(date|time|timestamp)|local(time|timestamp)|(clock|statement|transaction)_timestamp\(\)|timezone\(.utc.::text, now\(\)\))[^+-]*$',
             $3 ~ '^\(?(gen_random_uuid|uuid_generate_v4|uuidv4)\(\)', adbin::text !~ ':funcformat [03]|SQLVALUEFUNCTION|OPEXPR'
      FROM pg_attrdef WHERE adrelid = $1 AND adnum = $2)",
                                              {table.id, column.number, column.expression});
  if (kinds.first().is_true(0) && outline.kind >= Kind::date && outline.kind <= Kind::instant)
    outline.fallback = Fallback::now;
  if (kinds.first().is_true(1)) outline.fallback = Fallback::random_uuid;
  if (!kinds.first().is_true(2)) return;
  Rows keeper;
  const Result value = connection.query(fmt::format("SELECT ({})::{}", column.expression, column.bound_type));
  outline.fallback = Fallback::constant;
  outline.constant = packed(std::array{kept_value(outline.kind, value.first().bytes(0), keeper)});
}

std::string type_for(Kind kind) {
  constexpr std::array types = {"text",  "text", "bigint", "double precision", "numeric",     "boolean",
                                "bytea", "date", "time",   "timestamp",        "timestamptz", "uuid",
                                "json",  "text", "text"};
  static_assert(types.size() == static_cast<size_t>(Kind::last) + 1);
  return types.at(static_cast<size_t>(kind));
}

std::string default_for(const ColumnOutline& column) {
  if (column.fallback == Fallback::random_uuid) return "gen_random_uuid()";
  if (column.fallback == Fallback::now)
    return column.kind == Kind::instant ? "now()" : "(now() AT TIME ZONE 'UTC')";
  const auto constant = unpack(column.constant);
  if (constant.size() != 1 || constant[0].type() <= Type::null) return "NULL";
  return literal(column.kind == Kind::blob ? "\\x" + hex(text_form(constant[0])) : text_form(constant[0]));
}

}  // namespace

Outline make_outline(Connection& connection, const Shape& shape, const std::vector<ColumnIndex>& columns,
                     const std::vector<ForeignKey>& foreign_keys) {
  constexpr int64_t modifier_offset = 4;
  Outline outline{.foreign_keys = foreign_keys};
  std::vector<std::string> sent;
  for (const ColumnIndex i : columns) {
    const ColumnSchema& column = shape.columns[i];
    if (column.column.generated) continue;
    sent.push_back(column.name());
    ColumnOutline& added =
        outline.columns.emplace_back(ColumnOutline{.kind = column.column.kind,
                                                   .not_null = column.not_null,
                                                   .place = static_cast<uint32_t>(column.number)});
    if (added.kind == Kind::decimal && column.modifier >= modifier_offset) {
      added.precision = static_cast<uint32_t>(column.modifier - modifier_offset) >> 16;
      added.scale = static_cast<uint32_t>(column.modifier - modifier_offset) & 0xffff;
      if (added.scale > added.precision) added.precision = added.scale = 0;
    }
    outline_default(connection, shape.schema, column, added);
  }
  for (const Cells& row : connection.query_often(R"(
      SELECT to_json(array(SELECT attname FROM generate_series(0, indnkeyatts - 1) n JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[n] ORDER BY n)), indisunique
      FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_am m ON m.oid = i.relam
      WHERE indrelid = $1 AND indisvalid AND indexprs IS NULL AND indpred IS NULL AND m.amname = 'btree' AND i.relname !~ '^packmule_' ORDER BY i.relname)",
                                                 {shape.schema.id})) {
    IndexOutline index{row.list(0), row.is_true(1)};
    const auto is_sent = [&](const std::string& name) { return std::ranges::contains(sent, name); };
    if (quote_all(index.columns) != shape.column_list(shape.table.key_width) &&
        std::ranges::all_of(index.columns, is_sent))
      outline.indexes.push_back(std::move(index));
  }
  return outline;
}

std::string added_column(const TableDefinition& definition, size_t index) {
  const Column& column = definition.table.columns[index];
  const ColumnOutline& outline = definition.blueprint.outline.columns[index];
  auto text = quote(column.name) + " " +
              (definition.table.dialect == Dialect::postgres ? column.type : type_for(outline.kind));
  if (outline.fallback == Fallback::none || default_for(outline) == "NULL") return text;
  return text + (outline.not_null ? " NOT NULL" : "") + " DEFAULT " + default_for(outline);
}

Blueprint blueprint_from_outline(const TableDefinition& definition) {
  const Table& table = definition.table;
  const Outline& outline = definition.blueprint.outline;
  const QualifiedName name(table.name);
  // SQLite lets a constraint spell a column's name in any case.
  const auto exact = [&](std::vector<std::string> columns) {
    for (auto& column : columns)
      column = table.find(column) ? table.columns[*table.find(column)].name : column;
    return columns;
  };
  Blueprint blueprint;
  if (name.schema != "public")
    blueprint.before_rows.push_back({"CREATE SCHEMA IF NOT EXISTS " + quote(name.schema)});
  std::vector<std::string> items;
  for (const size_t i : outline.declared_order()) {
    const ColumnOutline& column = outline.columns[i];
    items.push_back(quote(table.columns[i].name) + " " + type_for(column.kind) +
                    (column.not_null ? " NOT NULL" : ""));
    if (table.columns[i].counted && column.kind == Kind::integer) {
      items.back() += " GENERATED BY DEFAULT AS IDENTITY";
    } else if (column.fallback != Fallback::none) {
      items.back() += " DEFAULT " + default_for(column);
    }
  }
  items.push_back(fmt::format("PRIMARY KEY ({})", list(table.key_width, ", ", [&](size_t i) {
                                return quote(table.columns[i].name);
                              })));
  for (const IndexOutline& index : outline.indexes) {
    const auto is_json = [&](const std::string& column) {
      return outline.columns.at(table.find(column).value_or(0)).kind == Kind::json;
    };
    if (std::ranges::any_of(index.columns, is_json)) continue;  // It has no order.
    if (index.unique) {
      items.push_back(fmt::format("UNIQUE ({})", quote_all(exact(index.columns))));
    } else {
      blueprint.after_rows.push_back(
          {fmt::format("CREATE INDEX ON {} ({})", name.sql(), quote_all(exact(index.columns)))});
    }
  }
  blueprint.before_rows.push_back(
      {fmt::format("CREATE TABLE {} (\n  {}\n)", name.sql(), join(items, ",\n  "))});
  for (ForeignKey key : outline.foreign_keys) {
    key.columns = exact(key.columns);
    blueprint.after_rows.push_back({fmt::format("ALTER TABLE {} ADD {}", name.sql(),
                                                foreign_key_clause(key, QualifiedName(key.target).sql()))});
  }
  return blueprint;
}

}  // namespace packmule::postgres
