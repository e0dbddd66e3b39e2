// Servers that are busy, crash, restart or go back in time.
#include <csignal>

#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {
namespace fs = std::filesystem;

/// A server for each end that is PostgreSQL.
struct Servers : Office {
  explicit Servers(Engines engines, const std::string& settings = {}) : Office(engines) {
    for (const std::string site : {"hq", "north"}) {
      if (engine(site) == Engine::postgres)
        place(site, servers.try_emplace(site, settings).first->second.create_database(site));
    }
  }

  std::map<std::string, PostgresServer> servers;
};

class Bank : public Servers {
 public:
  explicit Bank(Engines engines, const std::string& settings = {}) : Servers(engines, settings) {
    check_outcome(run({{postgres_program("pgbench"), "--initialize", address("hq")}}), 0, {});
    init("hq", "ALTER TABLE pgbench_history ADD id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY");
    open();
  }

  void open() {
    clients_.emplace(Launch{{postgres_program("pgbench"), "--no-vacuum", "--client=3", "--rate=400",
                             "--time=600", address("hq")}});
    await_business();
  }

  void await_business() const {
    Sql hq = database("hq");
    const int64_t before = hq.number(transfers);
    await_condition("pgbench writes", [&] { return hq.number(transfers) > before + 20; });
  }

  /// Passes while pgbench runs. Each must bring the child more.
  void check_passes(int count) const {
    for (int i = 0; i < count; ++i) {
      const int64_t before = database("north").number(transfers);
      await_business();
      must("hq", {"run"});
      Process pass(launch("north", {"run"}));
      while (pass.running()) check_balance();
      check_outcome(pass.wait(), 0, {});
      check_balance();
      CHECK(database("north").number(transfers) > before);
    }
  }

  void check_balance() const {
    REQUIRE(database("north").number(R"(SELECT count(DISTINCT total) FROM (
      SELECT sum(abalance) AS total FROM pgbench_accounts UNION ALL SELECT sum(tbalance) FROM pgbench_tellers UNION ALL
      SELECT sum(bbalance) FROM pgbench_branches UNION ALL SELECT coalesce(sum(delta), 0) FROM pgbench_history) AS s)") ==
            1);
  }

  void close_and_compare() {
    clients_.reset();
    Sql hq = database("hq");
    await_condition("pgbench is gone", [&] {
      return hq.rows("SELECT 1 FROM pg_stat_activity WHERE application_name = 'pgbench'").empty();
    });
    check_level(*this, {"pgbench_branches", "pgbench_tellers", "pgbench_history",
                        "pgbench_accounts WHERE abalance <> 0"});
    CHECK((rows_at(*this, "north", "pgbench_accounts") == rows_at(*this, "hq", "pgbench_accounts")));
  }

 private:
  static constexpr const char* transfers = "SELECT count(*) FROM pgbench_history";

  std::optional<Process> clients_;
};

/// Kills a site's server once its agent has connected, or else after the pass.
void crash_during_pass(Bank& bank, const std::string& site) {
  auto& server = bank.servers.at(site);
  Sql watcher(server.superuser_url());
  Process pass(bank.launch(site, {"run"}));
  await_condition("the agent is at work", [&] {
    return !pass.running() || !watcher
                                   .rows(R"(SELECT 1 FROM pg_stat_activity WHERE usename = 'shop' AND
        application_name <> 'pgbench' AND (backend_xid IS NOT NULL OR backend_type = 'walsender'))")
                                   .empty();
  });
  server.kill();
  const Outcome outcome = pass.wait();
  INFO(outcome.err);
  CHECK((outcome.code == 75 || outcome.code == 0));
  server.start();
}

}  // namespace

TEST_CASE("the four sums of pgbench balance from the first load on and through crashes at either end",
          "[postgres]") {
  const Engines engines = GENERATE(both_postgres, to_sqlite);
  INFO(name_of(engines));
  // So a crash loses the last commits, of which none may have reached the child.
  Bank bank(engines, "synchronous_commit = off");
  load_north(bank);
  CHECK(link_status(bank, "north", "state") == "'ok'");
  bank.check_balance();
  bank.check_passes(3);
  for (int crash = 0; crash < 2; ++crash) {
    bank.await_business();
    crash_during_pass(bank, "hq");
    bank.open();
    bank.check_passes(1);
    if (engines.child != Engine::postgres) continue;
    bank.must("hq", {"run"});
    crash_during_pass(bank, "north");
    bank.check_balance();
    bank.check_passes(1);
  }
  bank.close_and_compare();
}

TEST_CASE("what a restarted server sends again is counted once", "[postgres]") {
  const auto end = GENERATE(&PostgresServer::kill, &PostgresServer::stop);
  Servers office(both_postgres, "synchronous_commit = off");
  office.init("hq", "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0)");
  load_north(office, {"--all", "--resolve", "add"});
  for (int round = 1; round <= 2; ++round) {
    for (const char* site : {"hq", "north"})
      office.database(site)("SET synchronous_commit = on; UPDATE t SET n = n + 1");
    office.rounds({"north", "hq"}, round);
    for (auto& [site, server] : office.servers) {
      (server.*end)();
      check_outcome(office.attempt(site, {"run"}), 75, {"Nothing is lost"});
      server.start();
    }
  }
  check_level(office, {"t"});
  CHECK(rows_at(office, "hq", "t") == Lines{"1|4"});
}

TEST_CASE("a following agent outlasts its server's crash and does not hold up its shutdown", "[postgres]") {
  Servers office(to_sqlite);
  office.init("hq", notes);
  load_north(office);
  Process agent(office.launch("hq", {"run", "--follow"}));
  const auto check_arrives = [&](size_t id) {
    office.database("hq")(fmt::format("INSERT INTO notes VALUES ({}, 'more')", id));
    await_condition("the note arrives", [&] {
      office.must("north", {"run"});
      return rows_at(office, "north", "notes").size() == id;
    });
  };
  auto& server = office.servers.at("hq");
  check_arrives(2);
  server.kill();
  server.start();
  check_arrives(3);
  server.stop();
  server.start();
  check_arrives(4);
  agent.signal(SIGTERM);
  check_outcome(agent.wait(), 0, {});
}

TEST_CASE("a server that is restored from its files is brought level", "[postgres]") {
  const std::string restored = GENERATE("hq", "north");
  const std::string writer = GENERATE("hq", "north");
  CAPTURE(restored, writer);
  Servers office(restored == "hq" ? to_sqlite : from_sqlite);
  office.init("hq", notes);
  load_north(office);
  auto& server = office.servers.at(restored);
  const auto backup = server.data_folder().parent_path() / "backup";
  server.stop();
  fs::copy(server.data_folder(), backup, fs::copy_options::recursive);
  server.start();
  office.database(writer)("INSERT INTO notes VALUES (2, 'two')");
  office.rounds({"hq", "north"}, 2);
  server.stop();
  fs::remove_all(server.data_folder());
  fs::rename(backup, server.data_folder());
  give_to_unprivileged(server.data_folder());
  server.start();
  office.database(restored)("INSERT INTO notes VALUES (3, 'three')");

  check_outcome(office.attempt(restored, {"run"}), 0, {"restored"});
  office.rounds({"hq", "north"}, 7);
  for (const char* site : {"hq", "north"}) {
    CHECK(rows_at(office, site, "notes") == Lines{"1|'one'", "2|'two'", "3|'three'"});
    CHECK(link_status(office, site, "state") == "'ok'");
  }
}

TEST_CASE("a slot that is gone is reported and uninstall still works", "[postgres]") {
  Fleet fleet(to_sqlite, notes);
  const std::string slot = " FROM pg_replication_slots WHERE database = current_database()";
  await_condition("the slot is free", [&] { return fleet.hq.number("SELECT active" + slot) == 0; });
  fleet.hq("SELECT pg_drop_replication_slot(slot_name)" + slot);
  fleet.hq("INSERT INTO notes VALUES (2, 'two')");
  CHECK_THAT(fleet.attempt("hq", {"check"}).err, says("slot"));
  fleet.must("hq", {"uninstall"});
  for (const auto& entry : schema_at(fleet, "hq")) CHECK_THAT(entry, !says("packmule"));
}

}  // namespace packmule::test::postgres
