#include "benchmarks/postgres_latency.hpp"

#include "benchmarks/agents.hpp"
#include "benchmarks/delays.hpp"
#include "benchmarks/postgres_orders.hpp"
#include "benchmarks/postgres_pair.hpp"
#include "benchmarks/report.hpp"

namespace packmule::bench {
namespace {

constexpr const char* server_latency_method =
    R"(Two `run --follow` agents over ZeroMQ on loopback, with a PostgreSQL parent. The application commits {} inserts,
one each millisecond. A delay runs from the return of a commit until a reader at the other site, which looks every
half millisecond, sees the row.)";

constexpr const char* server_idle_method =
    R"(The same agents, still connected, over {} in which nothing is written. Each figure is a share of one core. The
server's is that of its processes for the parent's agent.)";

std::array<double, 3> time_server_way(const PostgresPair& pair, const char* from, const char* to,
                                      int64_t count) {
  const auto figures = time_commits(pair.connect(from), pair.connect(to), count);
  const auto orders_at = [&](const char* site) {
    return pair.connect(site).rows("SELECT * FROM orders ORDER BY id");
  };
  if (orders_at(parent) != orders_at(child))
    throw std::runtime_error("the child's orders differ from the parent's");
  return figures;
}

/// Prints the delays, and returns the row for the idle agents.
Words follow(const Effort& effort, const PostgresPair& pair, const std::string& engine, int64_t count,
             Seconds span) {
  pair.settle();
  LiveLink link(pair);
  time_server_way(pair, parent, child, 1);  // Once this has arrived, the call is up.
  const auto report = [&](const std::string& direction, const char* from, const char* to) {
    const auto [rate, median, p99] = effort.medians([&] { return time_server_way(pair, from, to, count); });
    print_row({direction, fmt::format("{:.0f}", rate), show_delay(median), show_delay(p99)});
  };
  report(fmt::format("Parent to {} child", engine), parent, child);
  report(engine + " child to parent", child, parent);
  const auto shares = effort.medians([&] {
    return shares_of_core({{link.parents_agent()}, pair.source().agents_backends(), {link.childs_agent()}},
                          span);
  });
  link.stop();
  return {engine, show_share(shares[0]), show_share(shares[1]), show_share(shares[2])};
}

}  // namespace

void report_postgres_latency(const Effort& effort, const Servers& servers) {
  const int64_t count = effort.scaled(4000);
  const Seconds span(5 * effort.scale);
  const ServerDatabase original(servers.source, "original");
  create_postgres_orders(original.connect(), effort.scaled(100'000));
  original.vacuum();

  start_table("PostgreSQL: latency", fmt::format(server_latency_method, show_count(count)),
              {"Direction", "Commits a second", "Median delay", "99th percentile"});
  const Words with_postgres =
      follow(effort, {original, {orders_table}, &servers.target}, "PostgreSQL", count, span);
  const Words with_sqlite = follow(effort, {original, {orders_table}, nullptr}, "SQLite", count, span);

  start_table("PostgreSQL: idle agents", fmt::format(server_idle_method, show_seconds(span.count())),
              {"Child", "Parent's agent", "Parent's server", "Child's agent"});
  print_row(with_postgres);
  print_row(with_sqlite);
}

}  // namespace packmule::bench
