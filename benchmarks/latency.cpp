#include "benchmarks/agents.hpp"
#include "benchmarks/delays.hpp"
#include "benchmarks/report.hpp"
#include "benchmarks/shop.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

constexpr const char* latency_method =
    R"(Two `run --follow` agents over ZeroMQ on loopback. The application commits {} inserts, one each millisecond, and
catches up if it falls behind. A delay runs from the return of a commit until a reader at the other site, which
looks every half millisecond, sees the row.)";

constexpr const char* idle_method = "The same agents, still connected, over {} in which nothing is written.";

std::array<double, 3> time_one_way(const Pair& pair, const char* from, const char* to, int64_t count) {
  const auto figures = time_commits(open_tuned(pair.file(from)), pair.database(to), count);
  pair.require_level(child);
  return figures;
}

void report_delays(const Effort& effort, const Pair& pair) {
  const int64_t count = effort.scaled(4000);
  start_table("Latency", fmt::format(latency_method, show_count(count)),
              {"Direction", "Commits a second", "Median delay", "99th percentile"});
  const auto report = [&](const char* direction, const char* from, const char* to) {
    const auto [rate, median, p99] = effort.medians([&] { return time_one_way(pair, from, to, count); });
    print_row({direction, fmt::format("{:.0f}", rate), show_delay(median), show_delay(p99)});
  };
  report("Parent to child", parent, child);
  report("Child to parent", child, parent);
}

void report_idling(const Effort& effort, LiveLink& link) {
  const Seconds span(5 * effort.scale);
  start_table("Idle agents", fmt::format(idle_method, show_seconds(span.count())),
              {"Parent's share of a core", "Child's"});
  const auto shares =
      effort.medians([&] { return shares_of_core({{link.parents_agent()}, {link.childs_agent()}}, span); });
  print_row({show_share(shares[0]), show_share(shares[1])});
}

}  // namespace

void latency_suite(const Effort& effort) {
  const Shop shop(effort.scaled(100'000));
  shop.pair.settle();
  LiveLink link(shop.pair);
  time_one_way(shop.pair, parent, child, 1);  // Once this has arrived, the call is up.
  report_delays(effort, shop.pair);
  report_idling(effort, link);
  link.stop();
}

}  // namespace packmule::bench
