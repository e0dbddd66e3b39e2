// What packmule asks of a server, what it adds there, and what it keeps to itself.
#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

struct Need {
  std::string taking_away, remedy;
};

const std::vector<Need> needs = {
    {"ALTER ROLE shop NOREPLICATION", "ALTER ROLE shop REPLICATION"},
    {"REVOKE CREATE ON DATABASE sales FROM shop", "GRANT CREATE ON DATABASE sales TO shop"},
    {"REVOKE SET ON PARAMETER session_replication_role FROM shop",
     "GRANT SET ON PARAMETER session_replication_role TO shop"}};

/// A server that wants a password of its role, with the database `sales`.
struct GuardedServer : PostgresServer {
  GuardedServer() {
    Sql{create_database("sales")}(notes);
    Sql{superuser_url()}(fmt::format("ALTER ROLE shop PASSWORD '{}'", Server::password));
    const auto rules = data_folder() / "pg_hba.conf";
    save(rules, "host all shop 127.0.0.1/32 scram-sha-256\n" + contents(rules));
    stop();
    start();
  }
};

/// Checks that these commands work, and that the password is in no file and no output.
void check_keeps_secret(const Office& office, const Outcome& init) {
  load_north(office);
  CHECK(rows_at(office, "north", "notes") == Lines{"1|'one'"});
  std::string shown = init.out + init.err;
  for (const Words& command : {Words{"status"}, Words{"status", "--json"}, Words{"check"}})
    shown += office.must("hq", command).out;
  CHECK_THAT(shown, !says(Server::password));
  for (const auto& file : office.files("")) {
    INFO(file);
    CHECK((contents(file).find(Server::password) == std::string::npos));
  }
}

}  // namespace

TEST_CASE("init and join and check name the GRANT that is missing and no other", "[postgres]") {
  const Need need = GENERATE(from_range(needs));
  const std::string site = GENERATE("hq", "north");
  CAPTURE(need.remedy, site);
  PostgresServer server;
  Office office;
  office.place(site, server.create_database("sales"));
  Words found = {"init", "hq", office.address("hq")};
  if (site == "north") {
    office.init("hq", notes);
    office.must("hq", {"publish", "all", "--all"});
    office.must("hq", {"invite", "north", "--subscribe", "all", "--ticket", "ticket"});
    found = {"join", "ticket", office.address("north")};
  }
  Sql superuser(server.superuser_url());
  superuser(need.taking_away);
  const Outcome refusal = office.attempt(site, found);
  CHECK(refusal.code == 1);
  for (const auto& each : needs) CHECK((refusal.err.contains(each.remedy)) == (each.remedy == need.remedy));
  CHECK_FALSE(std::filesystem::exists(office.path(site)));

  superuser(need.remedy);
  office.must(site, found);
  office.must(site, {"check"});
  superuser(need.taking_away);
  check_outcome(office.attempt(site, {"check"}), 1, {need.remedy});
}

TEST_CASE("init names all that a new server lacks at once and leaves nothing behind", "[postgres]") {
  const auto [setting, remedy] = GENERATE(
      table<std::string, std::string>({{"wal_level = replica", "ALTER SYSTEM SET wal_level = logical"},
                                       {"max_replication_slots = 0", "max_replication_slots"}}));
  PostgresServer server(setting);
  Office office;
  office.place("hq", server.create_database("sales"));
  for (const auto& need : needs) Sql{server.superuser_url()}(need.taking_away);
  const Lines schema = schema_at(office, "hq");
  check_outcome(office.attempt("hq", {"init", "hq", office.address("hq")}), 1,
                {remedy, needs[0].remedy, needs[1].remedy, needs[2].remedy});
  CHECK(schema_at(office, "hq") == schema);
}

TEST_CASE("a database that does not exist is named and no site is made", "[postgres]") {
  const Office office;
  check_outcome(office.attempt("hq", {"init", "hq", PostgresServer::shared().url("typo")}), 1, {"typo"});
  CHECK_FALSE(std::filesystem::exists(office.path("hq")));
}

TEST_CASE("a member of the role that owns the tables may be the agent", "[postgres]") {
  PostgresServer server;
  Sql{server.create_database("sales")}(notes);
  Sql{server.superuser_url()}("CREATE ROLE mule LOGIN REPLICATION IN ROLE shop");
  Office office;
  office.place("hq", server.url("sales", "mule"));
  office.must("hq", {"init", "hq", office.address("hq")});
  load_north(office);
  office.database("north")("INSERT INTO notes VALUES (2, 'two')");
  check_level(office, {"notes"});
}

TEST_CASE("a site adds the four things that it documents and uninstall removes them", "[postgres]") {
  const Office office(both_postgres);
  Sql hq = office.database("hq");
  hq(notes + std::string(R"(
    CREATE TABLE was_full (id bigserial PRIMARY KEY); ALTER TABLE was_full REPLICA IDENTITY FULL;
    CREATE TABLE by_index (id int NOT NULL UNIQUE); ALTER TABLE by_index REPLICA IDENTITY USING INDEX by_index_id_key;
    CREATE TABLE whole (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE piece PARTITION OF whole DEFAULT;
    CREATE TABLE keyless (id int))"));
  const Lines before = schema_at(office, "hq");
  office.must("hq", {"init", "hq", office.address("hq")});
  load_north(office);
  CHECK(hq.rows("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()") ==
        hq.rows("SELECT 'packmule_' || oid FROM pg_database WHERE datname = current_database()"));
  CHECK(hq.rows("SELECT pubname FROM pg_publication") == Lines{"'packmule'"});
  CHECK(hq.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'packmule' ORDER BY 1") ==
        Lines{"'conflicts'", "'site'", "'tokens'"});
  CHECK(hq.rows("SELECT relname FROM pg_class WHERE relreplident = 'f' AND relkind = 'r' ORDER BY 1") ==
        Lines{"'by_index'", "'notes'", "'piece'", "'was_full'"});
  CHECK(hq.rows("SELECT tgname FROM pg_trigger WHERE NOT tgisinternal").empty());
  hq("UPDATE keyless SET id = 1");

  office.must("hq", {"uninstall"});
  CHECK(schema_at(office, "hq") == before);
  CHECK(hq.rows("SELECT indexrelid::regclass FROM pg_index WHERE indisreplident") ==
        Lines{"'by_index_id_key'"});
}

TEST_CASE("a password comes from where libpq looks and is never stored or shown", "[postgres]") {
  const GuardedServer server;
  const Scratch home;
  Office office;
  auto url = server.url("sales");
  const auto save_private = [&](const std::string& name, const std::string& text) {
    save(home / name, text);
    std::filesystem::permissions(home / name, std::filesystem::perms::owner_read);
    return (home / name).string();
  };
  const auto entry = fmt::format("*:*:sales:shop:{}\n", Server::password);
  SECTION("a variable") { office.environment = {fmt::format("PGPASSWORD={}", Server::password)}; }
  SECTION("a file that is named") { office.environment = {"PGPASSFILE=" + save_private("passwords", entry)}; }
  SECTION("the file at home") {
    save_private(".pgpass", entry);
    office.environment = {"HOME=" + home.path().string()};
  }
  SECTION("a service") {
    office.environment = {"PGSERVICEFILE=" +
                          save_private("services", fmt::format("[sales]\npassword={}\n", Server::password))};
    url += "?service=sales";
  }
  check_keeps_secret(office, office.must("hq", {"init", "hq", url}));
}

TEST_CASE("a password in the URL is left out with a warning", "[postgres]") {
  const GuardedServer server;
  Office office;
  const auto url = GENERATE(false, true) ? server.url("sales", fmt::format("shop:{}", Server::password))
                                         : server.url("sales") + "?password=" + Server::password;
  office.environment = {fmt::format("PGPASSWORD={}", Server::password)};
  const Outcome init = office.must("hq", {"init", "hq", url});
  CHECK_THAT(init.err, says("password"));
  check_keeps_secret(office, init);

  office.environment = {"PGPASSWORD=mistyped-word"};
  const Outcome refusal = office.attempt("hq", {"run"});
  check_outcome(refusal, 1, {"password"});
  CHECK_THAT(refusal.err, !says("mistyped-word"));
}

TEST_CASE("a URL that is wrong is refused without showing its password", "[postgres]") {
  const Office office;
  const auto url = PostgresServer::shared().url("typo", fmt::format("shop:{}", Server::password));
  for (const auto& wrong : {url, url + "?nonsense=1", url + "?sslmode", url + "%zz"}) {
    const Outcome refusal = office.attempt("hq", {"init", "hq", wrong});
    CHECK(refusal.code != 0);
    CHECK_THAT(refusal.out + refusal.err, !says(Server::password));
  }
}

TEST_CASE("the server that variables named at init is found without them", "[postgres]") {
  Office office(to_sqlite);
  Sql hq = office.database("hq");
  hq(notes);
  const auto port = std::to_string(PostgresServer::shared().port());
  office.environment = {fmt::format("PGHOST={}", server_host), "PGPORT=" + port, "PGUSER=shop",
                        "PGDATABASE=" + hq.text("SELECT current_database()")};
  office.must("hq", {"init", "hq", "postgresql://"});
  REQUIRE_THAT(contents(office.path("hq/site.toml")), says(server_host) && says(port));
  office.environment.clear();
  load_north(office);
  CHECK(rows_at(office, "north", "notes") == Lines{"1|'one'"});
}

}  // namespace packmule::test::postgres
