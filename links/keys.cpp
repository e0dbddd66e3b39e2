#include "links/keys.hpp"

namespace packmule {

std::vector<TableKeys> key_standings(const Workplace& place) {
  std::vector<TableKeys> standings;
  for (const Table& table : place.database.captured()) {
    if (!table.key_blocks) continue;
    for (const ColumnIndex column : table.counters())
      standings.push_back(
          {table, key_standing(place.database, table, column, place.numbers, place.clock.now())});
  }
  return standings;
}

void leap_keys(const Workplace& place) {
  constexpr int64_t least_leap = key_block_size / 16;
  const auto standings = key_standings(place);
  if (standings.empty()) return;
  const int64_t leap = least_leap + static_cast<int64_t>(place.random.draw<Token>().value % (3 * least_leap));
  retrying([&] {
    const auto transaction = place.database.begin(last_scan(place.store));
    for (const auto& [table, standing] : standings) {
      if (standing.highest < last_managed_key)
        keep_keys_in_blocks(*transaction, table, place.numbers,
                            safe_counter(standing.highest, place.numbers) + leap, place.clock.now());
    }
    transaction->commit();
  });
}

void tend_keys(const Workplace& place) {
  auto standings = key_standings(place);
  for (const auto& [table, standing] : standings) {
    if (standing.highest < last_managed_key) continue;
    place.report.failure({Remedy::person,
                          fmt::format("{} has reached the key {}, which leaves no room for key blocks",
                                      table.name, standing.highest),
                          "New keys may collide with other sites'. Give that row a lower key, and lower the "
                          "table's sequence, which SQLite keeps in sqlite_sequence."});
  }
  std::erase_if(standings, [](const auto& each) { return !each.standing.needs_moving; });
  if (standings.empty()) return;
  retrying([&] {
    const auto transaction = place.database.begin(last_scan(place.store));
    for (const auto& [table, standing] : standings)
      keep_keys_in_blocks(*transaction, table, place.numbers, 0, place.clock.now());
    transaction->commit();
  });
  for (const auto& [table, standing] : standings) {
    if (!standing.has_strayed) continue;
    place.report.warning(
        {Remedy::person,
         fmt::format("{} took the key {}, which lies in another site's block", table.name, standing.highest),
         "New keys are in this site's blocks again. If the other site takes that key too, the link holds and "
         "nothing is lost.\nIf the application makes its keys unique itself, publish the table with: keys = "
         "\"application\""});
  }
}

}  // namespace packmule
