#include "benchmarks/native.hpp"
#include "benchmarks/postgres_latency.hpp"
#include "benchmarks/postgres_orders.hpp"
#include "benchmarks/postgres_pair.hpp"
#include "benchmarks/report.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

constexpr const char* backlog_method =
    R"(The parent's pass and then the child's, against native logical replication draining the same backlog, from one
PostgreSQL {} server to another. Both have 512 MB of buffers, no autovacuum, and a checkpoint before each timing.
The peer's two ends run at the same time, in the faster of text and binary, and its source is a database of its own
with the default replica identity. It is timed with `synchronous_commit` on, as packmule has it, and with it off
and one sync at the end. Orders change in transactions of 1,000 rows. Peak memory is the agents' alone.)";

constexpr const char* load_method =
    R"(A new child's first load of orders, the parent's pass and then the child's, against `pg_dump | psql` in one
transaction. The two ends of that pipe run at the same time; the two passes do not.)";

struct Passes {
  Pass sending;
  double bytes;
  Pass receiving;
};

Passes time_passes(const Servers& servers, const PostgresPair& pair, const Words& tables) {
  servers.checkpoint();
  const Passes passes{pair.time_pass(parent), pair.bytes_waiting(), pair.time_pass(child)};
  require_equal(pair.source(), pair.copy(), tables);
  return passes;
}

Passes time_drain(const Servers& servers, const ServerDatabase& original, const Backlog& backlog) {
  const PostgresPair pair(original, backlog.tables, &servers.target);
  pair.settle();
  pair.copy().vacuum();
  // A slot reads again from the last list of running transactions that it has passed, and a checkpoint logs
  // one.
  for (int times = 0; times < 2; ++times) {
    servers.checkpoint();
    pair.settle();
  }
  backlog.write(pair.source());
  return time_passes(servers, pair, backlog.tables);
}

// The two take turns, each with a new slot, so that neither has to read past the other's log.
void compare_drains(const Effort& effort, const Servers& servers, const Backlog& backlog) {
  const ServerDatabase original(servers.source, "original");
  backlog.create_tables(original);
  original.vacuum();
  const ServerDatabase restored(servers.target, "restored");
  dump_and_restore(original, restored);
  restored.vacuum();
  const auto [syncing_each, syncing_once, sending, receiving, sending_memory, receiving_memory, bytes] =
      effort.medians([&] {
        const NativeTimes theirs = time_native(servers, original, restored, backlog);
        const Passes ours = time_drain(servers, original, backlog);
        return std::array{theirs.syncing_each,
                          theirs.syncing_once,
                          ours.sending.seconds,
                          ours.receiving.seconds,
                          ours.sending.peak_memory,
                          ours.receiving.peak_memory,
                          ours.bytes};
      });
  const double both = sending + receiving;
  print_row({backlog.name, show_seconds(syncing_each) + ", " + show_seconds(syncing_once),
             show_seconds(sending), show_seconds(receiving),
             show_ratio(syncing_each / both) + ", " + show_ratio(syncing_once / both),
             show_bytes(sending_memory) + ", " + show_bytes(receiving_memory), show_bytes(bytes)});
}

double time_dump(const Servers& servers, const ServerDatabase& original) {
  const ServerDatabase copy(servers.target, peer);
  servers.checkpoint();
  const double seconds = seconds_for([&] { dump_and_restore(original, copy); });
  require_equal(original, copy, {orders_table});
  return seconds;
}

void compare_loads(const Effort& effort, const Servers& servers, int64_t rows) {
  start_table("PostgreSQL: first load", load_method,
              {"Rows", "Peer", "Sending pass", "Receiving pass", "Speed-up",
               "Peak memory, sending and receiving", "Bytes"});
  const ServerDatabase original(servers.source, "original");
  create_postgres_orders(original.connect(), rows);
  original.vacuum();
  const auto [theirs, sending, receiving, sending_memory, receiving_memory, bytes] = effort.medians([&] {
    const double piped = time_dump(servers, original);
    const Passes ours = time_passes(servers, {original, {orders_table}, &servers.target}, {orders_table});
    return std::array{piped,
                      ours.sending.seconds,
                      ours.receiving.seconds,
                      ours.sending.peak_memory,
                      ours.receiving.peak_memory,
                      ours.bytes};
  });
  print_row({show_count(rows), show_seconds(theirs), show_seconds(sending), show_seconds(receiving),
             show_ratio(theirs / (sending + receiving)),
             show_bytes(sending_memory) + ", " + show_bytes(receiving_memory), show_bytes(bytes)});
}

}  // namespace

void postgres_suite(const Effort& effort) {
  const Servers servers;
  const auto version = Sql(servers.source.superuser_url()).text("SELECT split_part(version(), ' ', 2)");
  start_table("PostgreSQL: a backlog", fmt::format(backlog_method, version),
              {"Work", "Peer, on and off", "Sending pass", "Receiving pass", "Speed-up, on and off",
               "Peak memory, sending and receiving", "Bytes"});
  const int64_t million = effort.scaled(1'000'000);
  compare_drains(effort, servers, pgbench_backlog(effort.scaled(100'000), effort.scaled(10)));
  compare_drains(effort, servers, orders_backlog(inserts, million, effort.scaled(1000)));
  compare_drains(effort, servers, orders_backlog(updates, effort.scaled(500'000), million));
  compare_loads(effort, servers, million);
}

void postgres_latency_suite(const Effort& effort) { report_postgres_latency(effort, Servers()); }

}  // namespace packmule::bench
