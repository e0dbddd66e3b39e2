#include <future>

#include "benchmarks/agents.hpp"
#include "benchmarks/report.hpp"
#include "benchmarks/shop.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

using namespace std::chrono_literals;
using Moments = std::vector<Stopwatch::time_point>;

constexpr const char* latency_method =
    R"(Two `run --follow` agents over ZeroMQ on loopback. The application commits {} inserts, one each millisecond, and
catches up if it falls behind. A delay runs from the return of a commit until a reader at the other site, which
looks every half millisecond, sees the row.)";

constexpr const char* idle_method = "The same agents, still connected, over {} in which nothing is written.";

constexpr auto between_commits = 1ms;
constexpr auto between_looks = 500us;
constexpr auto patience = 30s;

int64_t last_id(Sql& database) { return database.number("SELECT max(id) FROM orders"); }

/// When each of the `count` rows after the id `last` was first seen.
Moments watch(Sql database, int64_t last, int64_t count) {
  Moments seen;
  const auto start = Stopwatch::now();
  for (; std::ssize(seen) < count; std::this_thread::sleep_for(between_looks)) {
    const auto arrived = static_cast<size_t>(last_id(database) - last);
    const auto now = Stopwatch::now();
    seen.resize(arrived, now);
    if (now - (seen.empty() ? start : seen.back()) > patience)
      throw std::runtime_error(fmt::format("only {} of {} commits arrived", arrived, count));
  }
  return seen;
}

Moments commit_each(Sql& database, const std::vector<Edit>& edits) {
  Clerk clerk(database);
  Moments committed;
  auto due = Stopwatch::now();
  for (const Edit& edit : edits) {
    std::this_thread::sleep_until(due += between_commits);
    clerk.make(edit);
    committed.push_back(Stopwatch::now());
  }
  return committed;
}

/// Commits a second, then the median and the 99th percentile of the delays in seconds.
std::array<double, 3> time_commits(const Pair& pair, const char* from, const char* to, int64_t count) {
  Sql database = open_tuned(pair.file(from));
  const int64_t last = last_id(database);
  const auto edits = draw_edits(inserts, count, last);
  auto watcher = std::async(std::launch::async, watch, pair.database(to), last, count);
  Moments committed;
  const double seconds = seconds_for([&] { committed = commit_each(database, edits); });
  const Moments seen = watcher.get();
  pair.require_level(child);
  std::vector<double> delays(seen.size());
  for (size_t i = 0; i < seen.size(); ++i) delays[i] = Seconds(seen[i] - committed[i]).count();
  return {static_cast<double>(count) / seconds, quantile(delays, 0.5), quantile(delays, 0.99)};
}

std::string show_delay(double seconds) { return fmt::format("{:.1f} ms", seconds * 1000); }

void report_delays(const Effort& effort, const Pair& pair) {
  const int64_t count = effort.scaled(4000);
  start_table("Latency", fmt::format(latency_method, show_count(count)),
              {"Direction", "Commits a second", "Median delay", "99th percentile"});
  const auto report = [&](const char* direction, const char* from, const char* to) {
    const auto [rate, median, p99] = effort.medians([&] { return time_commits(pair, from, to, count); });
    print_row({direction, fmt::format("{:.0f}", rate), show_delay(median), show_delay(p99)});
  };
  report("Parent to child", parent, child);
  report("Child to parent", child, parent);
}

void report_idling(const Effort& effort, const Follower& listener, const Follower& caller) {
  const Seconds span(5 * effort.scale);
  start_table("Idle agents", fmt::format(idle_method, show_seconds(span.count())),
              {"Parent's share of a core", "Child's"});
  const auto [listening, calling] = effort.medians([&] {
    const std::array before = {listener.processor_time(), caller.processor_time()};
    const Seconds slept(seconds_for([&] { std::this_thread::sleep_for(span); }));
    return std::array{(listener.processor_time() - before[0]) / slept,
                      (caller.processor_time() - before[1]) / slept};
  });
  print_row({fmt::format("{:.2f}%", 100 * listening), fmt::format("{:.2f}%", 100 * calling)});
}

}  // namespace

void latency_suite(const Effort& effort) {
  const Shop shop(effort.scaled(100'000));
  shop.pair.settle();
  shop.pair.must(parent, {"link", child, "--via", "none"});
  ListeningParent listener(shop.pair);
  Follower caller(shop.pair, child);
  time_commits(shop.pair, parent, child, 1);  // Once this has arrived, the call is up.
  report_delays(effort, shop.pair);
  report_idling(effort, listener.agent(), caller);
  caller.stop();
  listener.agent().stop();
}

}  // namespace packmule::bench
