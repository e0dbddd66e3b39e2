#include "agent/cli/conflict_text.hpp"

#include "agent/cli/json.hpp"
#include "model/packing.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule::cli {

size_t write_conflicts_as_json(Database& database, const std::function<void(std::string_view)>& write) {
  size_t count = 0;
  write("[");
  database.read_conflicts([&](const Conflict& conflict) {
    write(count++ == 0 ? "\n" : ",\n");
    write(dump({{"id", conflict.id},
                {"time", show_time(conflict.time)},
                {"link", conflict.link},
                {"table", conflict.table},
                {"kind", conflict.kind},
                {"key", json_of(conflict.loser().first(conflict.key_width), conflict.columns)},
                {"old", json_of(conflict.old, conflict.columns)},
                {"lost", json_of(conflict.lost, conflict.columns)},
                {"kept", json_of(conflict.kept, conflict.columns)}}));
  });
  write("]\n");
  return count;
}

std::string show_values(Row row, const std::vector<std::string_view>& columns, size_t from, size_t to) {
  std::vector<std::string> parts;
  for (size_t i = from; i < to; ++i) {
    if (row[i].present()) parts.push_back(fmt::format("{} = {}", columns[i], show(row[i])));
  }
  return join(parts, ", ");
}

}  // namespace packmule::cli
