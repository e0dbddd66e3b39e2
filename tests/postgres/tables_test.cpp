// Which tables can be published, what they are called, and what a child creates.
#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

constexpr const char* parts = R"(
  CREATE TYPE grade AS ENUM ('good', 'poor');
  CREATE TABLE makers (name varchar(20) COLLATE "POSIX" PRIMARY KEY);
  CREATE TABLE parts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, maker varchar(20) NOT NULL REFERENCES makers ON UPDATE CASCADE,
    code text UNIQUE, price numeric(8,2) DEFAULT 1.5 CHECK (price > 0), grade grade DEFAULT 'good',
    sold boolean DEFAULT false, added timestamptz DEFAULT now(), label uuid DEFAULT gen_random_uuid(),
    gross numeric GENERATED ALWAYS AS (price * 2) STORED);
  CREATE INDEX by_price ON parts (price);
  CREATE INDEX by_code ON parts (lower(code) DESC) WHERE price > 1;
  INSERT INTO makers VALUES ('Acme'); INSERT INTO parts (maker, code) VALUES ('Acme', 'x');)";

Lines own_schema_at(const Office& office, const std::string& site) {
  Lines schema = schema_at(office, site);
  std::erase_if(schema, [](const std::string& line) {
    return line.contains("packmule") || line.starts_with("'sequence'");
  });
  return schema;
}

}  // namespace

TEST_CASE("a table outside public goes by its schema and its name", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite), R"(
    CREATE SCHEMA billing; CREATE TABLE billing.invoices (id bigserial PRIMARY KEY, body text);
    CREATE TABLE billing."Lines" (id int PRIMARY KEY, invoice bigint REFERENCES billing.invoices);
    CREATE TABLE invoices (id int PRIMARY KEY); INSERT INTO invoices VALUES (7);
    INSERT INTO billing.invoices (body) VALUES ('old'); INSERT INTO billing."Lines" VALUES (1, 1))",
              {"--table", "billing.invoices", "--table", "billing.Lines", "--table", "invoices"});
  CHECK(tables_at(fleet, "north") == Lines{"'billing.Lines'", "'billing.invoices'", "'invoices'"});
  const auto invoices = fleet.either("north", R"("billing.invoices")", "billing.invoices");
  fleet.north("INSERT INTO " + invoices + " (body) VALUES ('up')");
  fleet.hq("INSERT INTO billing.invoices (body) VALUES ('down')");
  check_level(fleet, {"invoices"});
  CHECK(rows_at(fleet, "north", invoices).size() == 3);
  CHECK(rows_at(fleet, "north", invoices) == rows_at(fleet, "hq", "billing.invoices"));
}

TEST_CASE("a schema's name passes through a SQLite site", "[postgres]") {
  Fleet fleet(to_sqlite,
              "CREATE SCHEMA billing; CREATE TABLE billing.invoices (id int PRIMARY KEY); INSERT INTO "
              "billing.invoices VALUES (1)");
  fleet.must("north", {"publish", "all", "--all"});
  fleet.grow("north", "shop");
  fleet.database("shop")("INSERT INTO billing.invoices VALUES (2)");
  fleet.settle();
  for (const char* site : {"hq", "shop"}) CHECK(rows_at(fleet, site, "billing.invoices") == Lines{"1", "2"});
}

TEST_CASE("a table that cannot be published is refused by name and passed over by all", "[postgres]") {
  const Office office(to_sqlite);
  office.init("hq", notes + std::string(R"(
    CREATE UNLOGGED TABLE fleeting (id int PRIMARY KEY); CREATE MATERIALIZED VIEW summary AS SELECT 1 AS id;
    CREATE TABLE whole (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE piece PARTITION OF whole DEFAULT)"));
  superuser_at(office, "hq")(R"(
    CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
    CREATE FOREIGN TABLE remote (id int NOT NULL) SERVER nowhere; ALTER TABLE remote OWNER TO shop)");
  std::vector<std::pair<std::string, std::string>> refusals = {
      {"fleeting", "unlogged"}, {"piece", "partition"}, {"remote", "foreign"}, {"summary", "view"}};
  if (Sql hq = office.database("hq"); hq.number("SHOW server_version_num") >= 180'000) {
    hq("CREATE TABLE computed (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (2 * id) VIRTUAL)");
    refusals.emplace_back("computed", "virtual");
  }
  const Lines schema = schema_at(office, "hq");
  for (const auto& [table, reason] : refusals)
    check_outcome(office.attempt("hq", {"publish", "p", "--table", table}), 1, {table, reason});
  CHECK(schema_at(office, "hq") == schema);
  load_north(office);
  CHECK(tables_at(office, "north") == Lines{"'notes'", "'whole'"});
}

TEST_CASE("names that differ only in letter case are not mixed up", "[postgres]") {
  const Office office(to_sqlite);
  office.init("hq", notes + std::string(R"(CREATE TABLE "Notes" (id int PRIMARY KEY))"));
  check_outcome(office.attempt("hq", {"publish", "p", "--table", "notes", "--table", "Notes"}), 1, {"otes"});
}

TEST_CASE("a table that is another's or hides rows from packmule is refused", "[postgres]") {
  const auto [change, cause] = GENERATE(table<std::string, std::string>(
      {{"ALTER TABLE notes OWNER TO postgres; GRANT ALL ON notes TO shop", "OWNER TO shop"},
       {"ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY", "security"}}));
  const Office office(to_sqlite);
  office.init("hq", notes);
  superuser_at(office, "hq")(change);
  check_outcome(office.attempt("hq", {"publish", "p", "--table", "notes"}), 1, {"notes", cause});
}

TEST_CASE("a table that others inherit from travels without their rows", "[postgres]") {
  Fleet fleet(
      to_sqlite,
      notes + std::string("CREATE TABLE heir () INHERITS (notes); INSERT INTO heir VALUES (1, 'heir')"),
      {"--table", "notes"});
  CHECK(rows_at(fleet, "north", "notes") == Lines{"1|'one'"});
  fleet.hq("UPDATE heir SET body = 'own'");
  fleet.north("DELETE FROM notes");
  check_level(fleet, {});
  CHECK(rows_at(fleet, "hq", "notes") == Lines{"1|'own'"});
}

TEST_CASE("a PostgreSQL child creates its PostgreSQL parent's tables as they are", "[postgres]") {
  Fleet fleet(both_postgres, parts);
  CHECK(own_schema_at(fleet, "north") == own_schema_at(fleet, "hq"));
  fleet.hq("UPDATE parts SET price = 4");
  fleet.north("INSERT INTO parts (maker) VALUES ('Acme')");
  check_level(fleet, {"parts"});
  fleet.check_all("(SELECT gross FROM parts) AS s", {"3.00", "8.00"});
}

TEST_CASE("what calls a function of the parent's own is left out at a child", "[postgres]") {
  Fleet fleet(both_postgres, R"(
    CREATE FUNCTION homemade(n int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT n + 1';
    CREATE TABLE t (id int PRIMARY KEY CHECK (homemade(id) > 0), n int DEFAULT homemade(1) CHECK (n < 99));
    CREATE INDEX ON t (homemade(n)); INSERT INTO t VALUES (1))");
  for (const auto& entry : schema_at(fleet, "north")) CHECK_THAT(entry, !says("homemade"));
  CHECK(rows_at(fleet, "north", "t") == Lines{"1|2"});
  CHECK_FALSE(fleet.north.attempt("UPDATE t SET n = 99"));
}

TEST_CASE("across engines a child's table has the key and NOT NULL and indexes and defaults", "[postgres]") {
  const Engines engines = GENERATE(to_sqlite, from_sqlite);
  INFO(name_of(engines));
  Fleet fleet(engines, engines == to_sqlite ? parts : R"(
    CREATE TABLE makers (name TEXT PRIMARY KEY);
    CREATE TABLE parts (id INTEGER PRIMARY KEY, maker TEXT NOT NULL REFERENCES makers ON UPDATE CASCADE,
      code TEXT UNIQUE, price NUMERIC DEFAULT 1.5, grade TEXT DEFAULT 'good', sold BOOLEAN DEFAULT 0,
      added DATETIME DEFAULT CURRENT_TIMESTAMP, label TEXT DEFAULT 'none', gross AS (price * 2));
    CREATE INDEX by_price ON parts (price);
    INSERT INTO makers VALUES ('Acme'); INSERT INTO parts (maker, code) VALUES ('Acme', 'x'))");
  CHECK_THAT(fleet.north.text(
                 fleet.either("north", "SELECT group_concat(sql) FROM sqlite_schema WHERE type = 'index'",
                              "SELECT string_agg(indexdef, ',') FROM pg_indexes WHERE tablename = 'parts'")),
             says("price"));
  for (const auto& entry : schema_at(fleet, "north")) CHECK_THAT(entry, !says("gross"));
  CHECK(tables_referred_to(fleet.north, "parts") == Lines{"'makers'"});
  CHECK_FALSE(fleet.north.attempt("INSERT INTO makers VALUES ('Acme')"));
  CHECK_FALSE(fleet.north.attempt("INSERT INTO parts (maker) VALUES (NULL)"));
  CHECK_FALSE(fleet.north.attempt("INSERT INTO parts (maker, code) VALUES ('Acme', 'x')"));

  fleet.north("INSERT INTO parts (maker, code) VALUES ('Acme', 'y')");
  check_level(fleet, {"(SELECT id, grade, sold, label FROM parts) AS s"});
  CHECK(fleet.hq.rows(
            "SELECT grade, sold FROM parts WHERE gross = 3 AND added IS NOT NULL AND label IS NOT NULL") ==
        Lines(2, "'good'|0"));
}

TEST_CASE("a key that is replaced by a wider column goes on", "[postgres]") {
  Fleet fleet(to_sqlite, notes);
  fleet.hq("ALTER TABLE notes ADD wide bigint; UPDATE notes SET wide = id + 10");
  fleet.settle();
  fleet.hq(
      "ALTER TABLE notes DROP id; ALTER TABLE notes RENAME wide TO id; ALTER TABLE notes ADD PRIMARY KEY "
      "(id)");
  fleet.settle();
  CHECK(rows_at(fleet, "north", "notes") == Lines{"11|'one'"});
}

TEST_CASE("a label of an enum that is renamed reaches the child", "[postgres]") {
  Fleet fleet(to_sqlite,
              "CREATE TYPE state AS ENUM ('new'); CREATE TABLE jobs (id int PRIMARY KEY, s state); INSERT "
              "INTO jobs VALUES (1, 'new')");
  fleet.hq("ALTER TYPE state RENAME VALUE 'new' TO 'open'");
  fleet.settle();
  fleet.check_all("jobs", {"1|'open'"});
}

TEST_CASE("a table that the server would refuse to update is not published", "[postgres]") {
  const Office office(to_sqlite);
  office.init("hq", std::string(notes) +
                        "CREATE PUBLICATION reports FOR TABLE notes (id);"
                        "CREATE TABLE parted (id int NOT NULL UNIQUE) PARTITION BY RANGE (id)");
  check_outcome(office.attempt("hq", {"publish", "all", "--table", "notes", "--table", "parted"}), 1,
                {"reports lists its columns", "needs a primary key"});
  office.database("hq")("UPDATE notes SET body = 'as before'; DROP PUBLICATION reports");
  office.must("hq", {"publish", "all", "--table", "notes"});
  office.database("hq")("CREATE PUBLICATION later FOR TABLE notes (id)");
  check_outcome(office.attempt("hq", {"run"}), 1, {"refuses to update notes", "later"});
}

TEST_CASE("a backlog of many updates and of inserts that dwarf their table arrives whole with its indexes",
          "[postgres]") {
  Fleet fleet(both_postgres, std::string(notes) + "CREATE INDEX by_body ON notes (body)");
  const auto schema = schema_at(fleet, "north");
  const std::string index = "SELECT 'by_body'::regclass::oid";
  const auto first_index = fleet.north.text(index);
  fleet.hq("INSERT INTO notes SELECT n, n FROM generate_series(2, 70000) AS n");
  check_level(fleet, {"notes"});
  CHECK(fleet.north.text(index) != first_index);
  CHECK(schema_at(fleet, "north") == schema);
  fleet.hq("UPDATE notes SET body = body || '!'");
  fleet.hq("UPDATE notes SET body = body || '?' WHERE id % 1000 = 0; DELETE FROM notes WHERE id = 7");
  check_level(fleet, {"notes"});
  CHECK(fleet.north.number("SELECT count(DISTINCT xmin::text) FROM notes") == 2);
}

TEST_CASE("inserts that dwarf their table keep its key, whatever they meet or depends on it", "[postgres]") {
  Fleet fleet(both_postgres, notes);
  const auto [own_sql, is_rebuilt] = GENERATE(
      table<std::string, bool>({{"SELECT 1", true},
                                {"INSERT INTO notes VALUES (69000, 'in the way')", false},
                                {"CREATE TABLE own (note bigint REFERENCES notes)", false},
                                {"CREATE VIEW grouped AS SELECT id, body FROM notes GROUP BY id", false}}));
  fleet.north(own_sql);
  const auto schema = schema_at(fleet, "north");
  const std::string key = "SELECT 'notes_pkey'::regclass::oid";
  const auto first_key = fleet.north.text(key);
  fleet.hq("INSERT INTO notes SELECT n, n FROM generate_series(2, 70000) AS n WHERE n <> 69000");
  if (own_sql.starts_with("INSERT")) fleet.hq("INSERT INTO notes VALUES (69000, 'in the way')");
  check_level(fleet, {"notes"});
  CHECK((fleet.north.text(key) != first_key) == is_rebuilt);
  CHECK(schema_at(fleet, "north") == schema);
}

}  // namespace packmule::test::postgres
