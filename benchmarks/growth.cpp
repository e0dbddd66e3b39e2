#include <fmt/format.h>

#include "benchmarks/report.hpp"
#include "benchmarks/shop.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

constexpr const char* growth_method =
    R"(One transaction of inserts into a small table, and then one that updates half as many random rows. Each pair of figures has
the sending pass first. Private memory is the most anonymous memory that was seen, in looks 2 ms apart.)";

constexpr const char* limit_method =
    R"(One transaction of random blobs, with both agents under `prlimit --data` of 512 MiB.)";

struct Cost {
  std::array<double, 4> inserts;  ///< The seconds of both passes, and then their memory.
  std::array<double, 4> updates;
  double idle;
};

std::array<double, 4> time_transaction(const Pair& pair, const Mix& mix, int64_t count, int64_t rows) {
  constexpr int64_t most_at_once = 500'000;
  {
    Sql hq = open_tuned(pair.file(parent));
    hq("BEGIN");
    for (int64_t made = 0; made < count; made += most_at_once)
      Clerk(hq).make(draw_edits(mix, std::min(most_at_once, count - made),
                                mix.inserts > 0 ? rows + made : rows - made / most_at_once));
    hq("COMMIT");
  }
  const Pass sent = pair.watch_pass(parent);
  const Pass received = pair.watch_pass(child);
  return {sent.seconds, received.seconds, sent.peak_memory, received.peak_memory};
}

Cost measure_growth(const Effort& effort, int64_t rows) {
  const auto all = effort.medians([&] {
    const Shop shop(1);
    shop.pair.settle();
    const auto first = time_transaction(shop.pair, inserts, rows, 1);
    const auto second = time_transaction(shop.pair, updates, rows / 2, rows);
    shop.pair.require_level(child);
    shop.pair.settle();
    return std::array{first[0],  first[1],  first[2],
                      first[3],  second[0], second[1],
                      second[2], second[3], shop.pair.time_quick({"run"})};
  });
  return {{all[0], all[1], all[2], all[3]}, {all[4], all[5], all[6], all[7]}, all[8]};
}

void print_growth(const std::string& work, const std::array<double, 4>& small,
                  const std::array<double, 4>& large) {
  const auto both = [](const auto& show, double sending, double receiving) {
    return show(sending) + ", " + show(receiving);
  };
  print_row({work, both(show_seconds, small[0], small[1]), both(show_seconds, large[0], large[1]),
             both(show_ratio, large[0] / small[0] / 10, large[1] / small[1] / 10),
             both(show_bytes, small[2], small[3]), both(show_bytes, large[2], large[3]),
             both(show_ratio, large[2] / small[2], large[3] / small[3])});
}

void time_under_limit(const Effort& effort) {
  start_table("A transaction larger than memory", limit_method,
              {"Size", "Sending pass", "Receiving pass", "Private memory"});
  const int64_t rows = effort.scaled(1'000'000);
  const test::Scratch scratch;
  open_tuned(scratch / "original.db")("CREATE TABLE lumps (id INTEGER PRIMARY KEY, lump BLOB NOT NULL)");
  const Pair pair(scratch / "original.db", "lumps");
  pair.settle();
  open_tuned(pair.file(parent))(
      fmt::format("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) INSERT INTO "
                  "lumps SELECT i, randomblob(1000) FROM n",
                  rows));
  const Words limit = {"prlimit", fmt::format("--data={}", 512 << 20)};
  const Pass sent = pair.watch_pass(parent, limit);
  const Pass received = pair.watch_pass(child, limit);
  pair.require_level(child);
  print_row({show_bytes(1000 * static_cast<double>(rows)), show_seconds(sent.seconds),
             show_seconds(received.seconds),
             show_bytes(sent.peak_memory) + ", " + show_bytes(received.peak_memory)});
}

}  // namespace

void growth_suite(const Effort& effort) {
  const int64_t rows = effort.scaled(1'000'000);
  const auto few = "At " + show_count(rows) + " rows";
  const auto many = "At " + show_count(10 * rows);
  start_table("Growth", growth_method,
              {"Work", few, many, "Time for each row", "Private memory, fewer", "More", "Memory"});
  const Cost small = measure_growth(effort, rows);
  const Cost large = measure_growth(effort, 10 * rows);
  print_growth("Inserts", small.inserts, large.inserts);
  print_growth("Updates", small.updates, large.updates);
  const Shop tiny(effort.scaled(1000));
  tiny.pair.settle();
  const double idle = tiny.pair.time_quick({"run"});
  print_row({fmt::format("An idle pass, against one at {} rows", show_count(tiny.rows)),
             show_delay(small.idle), show_delay(large.idle), show_ratio(large.idle / idle) + " in all", "",
             "", ""});
  time_under_limit(effort);
}

}  // namespace packmule::bench
