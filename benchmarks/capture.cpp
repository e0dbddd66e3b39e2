#include <algorithm>

#include "benchmarks/changesets.hpp"
#include "benchmarks/report.hpp"
#include "benchmarks/shop.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

constexpr const char* capture_method =
    R"(The application's time for the same prepared statements on a table of {} orders, from open to close: with no
capture, under packmule's triggers, and under the session extension. The triggers' log outlives a crash, so the
session extension's changeset is likewise saved in a table, by the transaction that it describes.)";

constexpr const char* uncaptured = "uncaptured";
constexpr int64_t small_transaction = 5;

enum class Recording { off, on };

void transact(Sql& database, std::span<const Edit> edits, size_t at_once, Recording recording) {
  Clerk clerk(database);
  Statement begin(database, "BEGIN IMMEDIATE");
  Statement commit(database, "COMMIT");
  std::optional<Statement> keep;
  if (recording == Recording::on) keep.emplace(database, "INSERT INTO changesets VALUES (?)");
  for (; !edits.empty(); edits = edits.subspan(at_once)) {
    std::optional<Recorder> recorder;
    if (keep) recorder.emplace(database, orders_table);
    begin();
    clerk.make(edits.first(at_once));
    if (keep) (*keep)(Blob{recorder->changeset()});
    commit();
  }
}

void compare_capture(const Effort& effort, const Shop& shop, const Checkpoint& level, const Mix& mix,
                     int64_t transactions, int64_t at_once) {
  const Pair& pair = shop.pair;
  const auto edits = draw_edits(mix, transactions * at_once, shop.rows);
  const auto time_at = [&](const char* name, Recording recording) {
    return seconds_for([&] {
      Sql database = open_tuned(pair.file(name));
      transact(database, edits, static_cast<size_t>(at_once), recording);
    });
  };
  const auto [bare, ours, theirs] = effort.medians([&] {
    level.restore();
    const std::array times = {time_at(uncaptured, Recording::off), time_at(parent, Recording::off),
                              time_at(peer, Recording::on)};
    pair.rounds({parent, child}, 1);
    for (const char* copy : {uncaptured, child, peer}) pair.require_level(copy);
    return times;
  });
  print_row({fmt::format("{} of {} {}", show_count(transactions), show_count(at_once), mix.name),
             show_seconds(bare), show_ratio(ours / bare), show_ratio(theirs / bare)});
}

}  // namespace

void capture_suite(const Effort& effort) {
  const Shop shop(effort.scaled(1'000'000));
  start_table("Capture", fmt::format(capture_method, show_count(shop.rows)),
              {"Transactions", "No capture", "Slowdown under packmule", "Under the session extension"});
  shop.pair.settle();
  for (const char* name : {uncaptured, peer}) shop.pair.copy_in(shop.original(), name);
  shop.pair.database(peer)("CREATE TABLE changesets(bytes BLOB)");
  const Checkpoint level(shop.pair);
  for (const Mix& mix : {inserts, updates, mixed}) {
    compare_capture(effort, shop, level, mix, 1, shop.rows / 2);
    compare_capture(effort, shop, level, mix, effort.scaled(1000), small_transaction);
  }
}

}  // namespace packmule::bench
