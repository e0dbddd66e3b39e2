#include "model/table.hpp"

#include <algorithm>

#include "model/packing.hpp"
#include "model/text.hpp"

namespace packmule {

std::optional<ColumnIndex> Table::find(std::string_view column) const {
  for (ColumnIndex i = 0; i < columns.size(); ++i) {
    if (same_name(columns[i].name, column)) return i;
  }
  return std::nullopt;
}

std::optional<ColumnIndex> Table::find(ColumnId column) const {
  const auto found = std::ranges::find(columns, column, &Column::id);
  return found == columns.end() ? std::nullopt
                                : std::optional(static_cast<ColumnIndex>(found - columns.begin()));
}

size_t Table::stored_width() const {
  return static_cast<size_t>(std::ranges::count(columns, false, &Column::generated));
}

void Table::number_columns(const Table& earlier) {
  last_column_id = earlier.last_column_id;
  for (Column& column : columns) {
    const auto known = earlier.find(column.name);
    column.id = known ? earlier.columns[*known].id : last_column_id = last_column_id.next();
  }
}

Table Table::with_columns(const std::vector<Column>& all) const {
  Table table = *this;
  table.columns.clear();
  table.lay_out(all, key_names());
  table.number_columns(*this);
  for (Column& column : table.columns) {
    if (const auto known = find(column.id)) column.rule = columns[*known].rule;
  }
  return table;
}

std::vector<std::string> Table::key_names() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < key_width; ++i) names.push_back(columns[i].name);
  return names;
}

void Table::rename_column(ColumnIndex column, const std::string& to) {
  for (Column& other : columns) {
    if (same_name(other.rule.clock, columns[column].name)) other.rule.clock = to;
  }
  columns[column].name = to;
}

Rules Table::rules() const {
  Rules rules;
  for (const Column& column : columns) rules.push_back(column.rule);
  return rules;
}

std::vector<ColumnIndex> Table::counters() const {
  std::vector<ColumnIndex> counted;
  for (ColumnIndex i = 0; i < columns.size(); ++i) {
    if (columns[i].counted) counted.push_back(i);
  }
  return counted;
}

std::optional<ColumnIndex> Table::counted_key() const {
  for (ColumnIndex i = 0; i < key_width; ++i) {
    if (columns[i].counted && columns[i].kind == Kind::integer) return i;
  }
  return std::nullopt;
}

void Table::lay_out(const std::vector<Column>& all, const std::vector<std::string>& key) {
  key_width = key.size();
  for (const auto& part : key) {
    const auto column =
        std::ranges::find_if(all, [&](const Column& each) { return same_name(each.name, part); });
    columns.push_back(column != all.end() ? *column : Column{part});
  }
  for (const bool generated : {false, true}) {
    for (const Column& column : all) {
      if (column.generated == generated && !find(column.name)) columns.push_back(column);
    }
  }
}

std::string Table::show_key(Row row) const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < key_width; ++i) parts.push_back(columns[i].name + " " + show(row[i]));
  return join(parts, ", ");
}

}  // namespace packmule
