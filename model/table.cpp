#include "model/table.hpp"

#include "model/packing.hpp"
#include "model/text.hpp"

namespace packmule {

std::optional<ColumnIndex> Table::find(std::string_view column) const {
  for (ColumnIndex i = 0; i < columns.size(); ++i) {
    if (same_name(columns[i].name, column)) return i;
  }
  return std::nullopt;
}

Rules Table::rules() const {
  Rules rules;
  for (const Column& column : columns) rules.push_back(column.rule);
  return rules;
}

std::string Table::show_key(Row row) const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < key_width; ++i) parts.push_back(columns[i].name + " " + show(row[i]));
  return join(parts, ", ");
}

}  // namespace packmule
