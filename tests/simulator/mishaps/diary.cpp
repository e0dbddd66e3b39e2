#include "tests/simulator/mishaps/diary.hpp"

#include <fmt/format.h>

namespace packmule::test::mishaps {

void Diary::note(Member& at) {
  if (!is_tracing()) return;
  std::set<std::string> lines;
  for (const std::string table : {"item", "part"}) {
    for (const auto& line : at.sql.rows("SELECT * FROM " + table))
      lines.insert("[" + shown(values_in(line)) + "]");
  }
  at.site->database().read_conflicts([&](const Conflict& conflict) {
    lines.insert(fmt::format("conflict {}, {} with {}: old [{}], lost [{}], kept [{}]", conflict.id,
                             conflict.kind, conflict.link, shown(conflict.old), shown(conflict.lost),
                             shown(conflict.kept)));
  });
  const auto earlier = std::exchange(seen_[at.folder], lines);
  for (const auto& line : earlier) {
    if (lines.erase(line) == 0) trace(fmt::format("      {} - {}", at.folder.filename().string(), line));
  }
  for (const auto& line : lines) trace(fmt::format("      {} + {}", at.folder.filename().string(), line));
}

}  // namespace packmule::test::mishaps
