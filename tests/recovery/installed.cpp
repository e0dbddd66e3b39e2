#include "tests/recovery/installed.hpp"

#include <set>

#include "tests/support/dialect.hpp"

namespace packmule::test {

Installed::Installed(Engine engine, const std::string& sql) : office({engine, engine}) {
  if (!sql.empty()) application(schema_for(engine, sql));
  database = open_database(office.either("hq", office.path("hq.db"), office.address("hq")), {});
  database->install({"hq", token});
  std::vector<WantedTable> tables;
  for (const auto& name : database->table_names()) {
    if (database->describe(name)->obstacle.empty()) tables.push_back({name});
  }
  database->capture(tables);
  scan();
}

Lines Installed::scan() {
  std::set<std::string> lines;
  const auto snapshot = database->snapshot(token);
  snapshot->read_log([&](const LogEntry& entry) {
    lines.insert(entry.table->name + ": " + std::to_string(entry.row[0].as_integer()));
  });
  const auto gaps = snapshot->gaps();
  snapshot->commit(token = token.next());
  database->trim(token);
  for (const Table& table : database->captured()) {
    if (gaps.contains(table.id)) lines.insert(table.name + ": gap");
  }
  return {lines.begin(), lines.end()};
}

}  // namespace packmule::test
