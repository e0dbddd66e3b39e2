#include "benchmarks/backlogs.hpp"

#include "benchmarks/postgres_orders.hpp"
#include "benchmarks/report.hpp"

namespace packmule::bench {
namespace {

constexpr int64_t accounts_of_branch = 100'000;

void pgbench(const ServerDatabase& database, Words words) {
  words.insert(words.begin(), test::postgres_program("pgbench"));
  words.push_back(database.url());
  require_exit("pgbench",
               test::run({.words = words, .environment = {"PGOPTIONS=-c synchronous_commit=off"}}));
}

}  // namespace

Backlog pgbench_backlog(int64_t transactions, int64_t branches) {
  const auto create = [=](const ServerDatabase& database) {
    pgbench(database, {"--initialize", "--quiet", fmt::format("--scale={}", branches)});
    database.connect()("ALTER TABLE pgbench_history ADD id bigserial PRIMARY KEY");
  };
  const auto write = [=](const ServerDatabase& database) {
    pgbench(database, {"--no-vacuum", "--protocol=prepared", "--random-seed=1",
                       fmt::format("--transactions={}", transactions)});
  };
  return {fmt::format("{} pgbench transactions, on {} accounts", show_count(transactions),
                      show_count(branches * accounts_of_branch)),
          {"pgbench_accounts", "pgbench_branches", "pgbench_history", "pgbench_tellers"},
          create,
          write};
}

Backlog orders_backlog(const Mix& mix, int64_t count, int64_t rows) {
  const auto create = [=](const ServerDatabase& database) {
    create_postgres_orders(database.connect(), rows);
  };
  const auto write = [=](const ServerDatabase& database) {
    Sql application = database.connect();
    application("SET synchronous_commit = off");
    make_in_postgres(application, draw_edits(mix, count, rows));
  };
  return {fmt::format("{} {}, on {} rows", show_count(count), mix.name, show_count(rows)),
          {orders_table},
          create,
          write};
}

}  // namespace packmule::bench
