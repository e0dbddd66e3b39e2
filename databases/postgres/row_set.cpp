#include "databases/postgres/row_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "databases/sql.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

enum ElementType : uint32_t { bytea = 17, int8 = 20, text = 25 };

/// The server's binary form of an array, in which nothing needs escaping.
Parameter array_of(ElementType type, size_t count, const auto& value_at) {
  std::string bytes;
  ByteWriter out(bytes);
  for (const uint64_t header : {uint64_t{1}, uint64_t{1}, uint64_t{type}, uint64_t{count}, uint64_t{1}})
    out.fixed(header, 4);
  const auto put = [&](Bytes element) {
    out.fixed(element.size(), 4);
    out.raw(element);
  };
  for (size_t i = 0; i < count; ++i) {
    if (const Value value = value_at(i); value.type() <= Type::null) {
      out.fixed(~uint64_t{0}, 4);
    } else if (type == int8) {
      out.fixed(8, 4);
      out.fixed(static_cast<uint64_t>(value.as_integer()));
    } else {
      value.has_bytes() ? put(value.bytes()) : put(text_form(value));
    }
  }
  return Parameter::binary(std::move(bytes));
}

}  // namespace

RowSet::RowSet(const Shape& shape, std::span<const Row> rows, const std::vector<size_t>& columns)
    : shape_(shape) {
  std::vector<std::string> items = {fmt::format("pg_catalog.generate_series(0, {} - 1) AS n", rows.size())};
  const auto add = [&](ElementType type, const std::string& name, const auto& value_at) {
    parameters_.push_back(array_of(type, rows.size(), value_at));
    items.push_back(fmt::format("pg_catalog.unnest(${}::{}[]) AS {}", parameters_.size(),
                                type == int8    ? "int8"
                                : type == bytea ? "bytea"
                                                : "text",
                                name));
  };
  std::vector<size_t> partial;
  for (const size_t column : columns) {
    const auto at = [&](size_t row) { return column < rows[row].size() ? rows[row][column] : Value(); };
    const Kind kind = shape.columns[column].column.kind;
    bool are_integers = kind == Kind::integer;
    size_t absent = 0;
    for (size_t row = 0; row < rows.size(); ++row) {
      are_integers = are_integers && at(row).type() <= Type::integer;
      if (!at(row).present()) ++absent;
    }
    if (absent > 0 && absent == rows.size()) continue;
    given_[column] = {are_integers || kind == Kind::blob,
                      absent > 0 ? std::optional(partial.size()) : std::nullopt};
    if (absent > 0) partial.push_back(column);
    add(are_integers ? int8 : kind == Kind::blob ? bytea : text, fmt::format("c{}", column), at);
  }
  std::string flags(partial.size(), '\0');
  if (!partial.empty()) {
    add(bytea, "present", [&](size_t row) {
      for (size_t i = 0; i < partial.size(); ++i)
        flags[i] = partial[i] < rows[row].size() && rows[row][partial[i]].present() ? 1 : 0;
      return Value::blob(flags);
    });
  }
  source_ = fmt::format("(SELECT {}) AS given", join(items, ", "));
}

RowSet RowSet::of_keys(const Shape& shape, std::span<const Row> rows) {
  return {shape, rows, first_columns(shape.table.key_width)};
}

std::string RowSet::value(size_t column, const std::string& otherwise) const {
  const auto given = given_.find(column);
  if (given == given_.end()) return otherwise;
  auto value = fmt::format("given.c{}", column);
  if (!given->second.is_typed) value += "::" + shape_.columns[column].base_type;
  if (!given->second.flag) return value;
  return fmt::format("CASE pg_catalog.get_byte(given.present, {}) WHEN 1 THEN {} ELSE {} END",
                     *given->second.flag, value, otherwise);
}

std::string RowSet::has_key(std::string_view alias) const {
  return list(shape_.table.key_width, " AND ", [&](size_t i) {
    const ColumnSchema& column = shape_.columns[i];
    auto own = fmt::format("{}.{}", alias, shape_.column(i));
    if (column.column.type != column.bound_type)
      own += "::" + column.base_type;  // A domain over an enum has no =.
    auto test = own + " = " + value(i);
    if (!column.is_loose || column.column.kind == Kind::padded) return test;
    return fmt::format(R"({} AND pg_catalog.concat({}) COLLATE "C" = pg_catalog.concat({}))", test, own,
                       value(i));
  });
}

std::string RowSet::stand_in(const std::vector<size_t>& wanted) const {
  const auto as_column = [&](size_t i, const std::string& sql) {
    return fmt::format(", ({})::{}{} AS {}", sql, shape_.columns[i].bound_type, shape_.columns[i].collation,
                       shape_.column(i));
  };
  std::string stored;
  std::string generated;
  for (const size_t i : inputs_of(shape_, wanted)) {
    const ColumnSchema& column = shape_.columns[i];
    const bool has_default = !column.expression.empty() && !column.column.counted;
    stored += as_column(
        i, value(i, has_default ? fmt::format("({})::{}", column.expression, column.base_type) : "NULL"));
  }
  for (const size_t i : wanted) {
    if (shape_.columns[i].column.generated) generated += as_column(i, shape_.columns[i].expression);
  }
  return fmt::format("(SELECT *{} FROM (SELECT given.n AS packmule_row{} FROM {}) AS stored)", generated,
                     stored, source_);
}

std::vector<size_t> first_columns(size_t count) {
  std::vector<size_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

std::vector<size_t> inputs_of(const Shape& shape, const std::vector<size_t>& wanted) {
  std::set<size_t> inputs;
  for (const size_t i : wanted) {
    const ColumnSchema& column = shape.columns[i];
    for (const size_t input :
         column.column.generated ? columns_in(shape, column.expression) : std::vector{i}) {
      if (!shape.columns[input].column.generated) inputs.insert(input);
    }
  }
  return {inputs.begin(), inputs.end()};
}

std::vector<size_t> columns_in(const Shape& shape, const std::string& expression) {
  auto columns = first_columns(shape.columns.size());
  std::erase_if(columns, [&](size_t i) { return !may_mention(expression, shape.columns[i].name()); });
  return columns;
}

std::vector<Row> all_rows(const Rows& rows) {
  std::vector<Row> all;
  for (size_t i = 0; i < rows.size(); ++i) all.push_back(rows[i]);
  return all;
}

Parameter text_array(const std::vector<std::string>& texts) {
  return array_of(text, texts.size(), [&](size_t i) { return Value::text(texts[i]); });
}

}  // namespace packmule::postgres
