#include "tests/commands/observing.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace packmule::test::commands {
namespace {

std::string quoted(const std::string& text) {
  std::string literal = "'";
  for (const char c : text) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}

}  // namespace

std::string json_at(const std::string& json, const std::string& path) {
  const auto operands = "(" + quoted(json) + ", " + quoted(path) + ")";
  const auto found =
      Sql(":memory:").rows("SELECT json_extract" + operands + " WHERE json_type" + operands + " NOTNULL");
  return found.empty() ? "missing" : found[0];
}

std::string link_status(const Office& office, const std::string& site, const std::string& key, int link) {
  return json_at(office.attempt(site, {"status", "--json"}).out,
                 "$.links[" + std::to_string(link) + "]." + key);
}

Lines rows_at(const Office& office, const std::string& site, const std::string& table) {
  Lines rows = office.database(site).rows("SELECT * FROM " + table);
  std::ranges::sort(rows);
  return rows;
}

Lines schema_at(const Office& office, const std::string& site) {
  Sql database = office.database(site);
  return definitions(database);
}

Lines tables_at(const Office& office, const std::string& site) {
  Sql database = office.database(site);
  return table_names(database);
}

std::string broken_unique(const Office& office, const std::string& site, std::string column,
                          const std::string& index) {
  if (office.engine(site) == Engine::sqlite) return "UNIQUE constraint failed: " + column;
  std::ranges::replace(column, '.', '_');
  return "unique constraint \"" + (index.empty() ? column + "_key" : index);
}

std::vector<fs::path> messages_for(const Office& office, const std::string& site, const fs::path& folder) {
  auto files = office.files(folder);
  std::erase_if(files, [&](const fs::path& file) {
    return !same_name(file.parent_path().filename().string(), site) ||
           !same_name(file.extension().string(), ".mule") || file.filename().string().starts_with('.');
  });
  return files;
}

void check_outcome(const Outcome& outcome, int code, const Words& parts) {
  INFO(outcome.out << outcome.err);
  CHECK(outcome.code == code);
  for (const auto& part : parts) CHECK_THAT(outcome.err, says(part));
}

void check_idle(const Office& office, const Words& sites) {
  for (const auto& site : sites) {
    INFO(site);
    const Outcome pass = office.must(site, {"run"});
    CHECK((pass.out + pass.err).empty());
    CHECK(office.files().empty());
  }
}

Pair::Pair(Engines engines, const std::string& sql, const Words& link_options) : Office(engines) {
  init("hq", sql);
  must("hq", {"publish", "all", "--all"});
  add_child("hq", "north", "all", link_options);
  rounds({"hq", "north"}, 2);
}

void Pair::check_both(const std::string& table, const Lines& expected) const {
  CHECK(rows_at(*this, "hq", table) == expected);
  CHECK(rows_at(*this, "north", table) == expected);
}

std::string with_series(int first, int last) {
  return "WITH RECURSIVE series(n) AS (SELECT " + std::to_string(first) +
         " UNION ALL SELECT n + 1 FROM series WHERE n < " + std::to_string(last) + ") ";
}

}  // namespace packmule::test::commands
