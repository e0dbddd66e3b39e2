#include "tests/simulator/mishaps/migrations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "agent/migrating.hpp"

namespace packmule::test::mishaps {
namespace {

constexpr std::string_view adding = "ALTER TABLE item ADD COLUMN c BIGINT";
constexpr std::string_view renaming = "ALTER TABLE item RENAME COLUMN b TO label";
constexpr std::string_view dropping = "ALTER TABLE item DROP COLUMN spare";

std::string rebuilding(Member& at, const std::string& table) {
  return fmt::format(
      "BEGIN; {0}INSERT INTO rebuilt SELECT * FROM {1}; DROP TABLE {1}; ALTER TABLE rebuilt RENAME TO {1}; "
      "COMMIT",
      creation(at.sql.engine(), "rebuilt", columns_of(at, table)), table);
}

}  // namespace

Lines Migrations::steps_left(Member& at) const {
  Lines steps;
  if (!depot_.has_own_tables(at)) return steps;
  const Lines columns = columns_of(at, "item");
  if (std::ranges::count(columns, "c") == 0) steps.emplace_back(adding);
  if (std::ranges::count(columns, "b") > 0) steps.emplace_back(renaming);
  if (std::ranges::count(columns, "spare") > 0) steps.emplace_back(dropping);
  return steps;
}

void Migrations::run(Member& at, const std::string& statements) {
  const bool is_lifted =
      (statements == dropping && at.sql.engine() == Engine::sqlite) || fleet_.dice.chance(0.3);
  const auto migration = [&] {
    trace(fmt::format("{}{}: {}", at.name, is_lifted ? ", in migrate" : "", statements));
    at.sql(statements);
    ++fleet_.tally.migrations;
  };
  if (!is_lifted) return migration();
  fleet_.command(at, [&] { migrate(*at.site, migration); });
}

void Migrations::step(Member& at) {
  Unseen& unseen = unseen_[&at];
  Lines steps = steps_left(at);
  if (unseen.rebuild) std::erase(steps, renaming);
  if (!unseen.renaming) steps.push_back(rebuilding(at, "item"));
  steps.push_back(rebuilding(at, "part"));
  const auto step = fleet_.dice.pick(steps);
  (step == renaming ? unseen.renaming : unseen.rebuild) |= step == renaming || step.starts_with("BEGIN");
  run(at, step);
}

void Migrations::finish() {
  for (Member& member : fleet_.members) {
    for (const auto& step : steps_left(member)) run(member, step);
  }
}

}  // namespace packmule::test::mishaps
