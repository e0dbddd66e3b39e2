// Types across engines: what each becomes, which spellings are one value, and what does not fit.
#include "model/text.hpp"
#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

/// A column of the parent's with one value, and both as the child has them.
struct Mapping {
  std::string type, value, childs_type, childs_value;
};

std::string table_of(const std::vector<Mapping>& mappings) {
  Words columns, values;
  for (const auto& mapping : mappings) {
    columns.push_back(fmt::format("c{} {}", columns.size(), mapping.type));
    values.push_back(mapping.value);
  }
  return fmt::format("CREATE TABLE t (id int PRIMARY KEY, {}); INSERT INTO t VALUES (1, {})",
                     join(columns, ", "), join(values, ", "));
}

std::string type_of(Sql& site, const std::string& column) {
  return site.text(site.engine() == Engine::sqlite
                       ? fmt::format("SELECT type FROM pragma_table_info('t') WHERE name = '{}'", column)
                       : fmt::format("SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE "
                                     "attrelid = 't'::regclass AND attname = '{}'",
                                     column));
}

/// The row is loaded as 1, and then streamed as 2.
void check_mappings(Fleet& fleet, const std::vector<Mapping>& mappings) {
  fleet.hq(
      "CREATE TEMP TABLE copy AS SELECT * FROM t; UPDATE copy SET id = 2; INSERT INTO t SELECT * FROM copy");
  const Lines before = rows_at(fleet, "hq", "t");
  check_level(fleet, {});
  for (size_t i = 0; i < mappings.size(); ++i) {
    INFO(mappings[i].type << " " << mappings[i].value);
    CHECK(type_of(fleet.north, fmt::format("c{}", i)) == mappings[i].childs_type);
    CHECK(fleet.north.rows(fmt::format("SELECT c{} FROM t", i)) == Lines(2, mappings[i].childs_value));
  }
  CHECK(rows_at(fleet, "hq", "t") == before);

  fleet.north("DELETE FROM t");
  check_level(fleet, {"t"});
  CHECK(rows_at(fleet, "hq", "t").empty());
}

}  // namespace

TEST_CASE("each type of PostgreSQL's has its documented form in SQLite", "[postgres]") {
  const std::vector<Mapping> mappings = {
      {"smallint", "-7", "INTEGER", "-7"},
      {"integer", "7", "INTEGER", "7"},
      {"bigint", "9223372036854775807", "INTEGER", "9223372036854775807"},
      {"boolean", "true", "BOOLEAN", "1"},
      {"boolean", "false", "BOOLEAN", "0"},
      {"real", "0.1", "REAL", "0.1"},
      {"double precision", "'NaN'", "REAL", "'NaN'"},
      {"double precision", "'-Infinity'", "REAL", "-inf"},
      {"numeric(10,2)", "0.99", "NUMERIC(10,2)", "0.99"},
      {"numeric(15,2)", "9999999999999.99", "NUMERIC(15,2)", "9999999999999.99"},
      {"numeric(16,2)", "1.5", "TEXT", "'1.50'"},
      {"numeric", "12345678901234567890.10", "TEXT", "'12345678901234567890.10'"},
      {"bytea", "'\\x00ff'", "BLOB", "x'00ff'"},
      {"date", "'2027-01-02'", "TEXT", "'2027-01-02'"},
      {"time", "'10:00'", "TEXT", "'10:00:00'"},
      {"timestamp", "'2027-01-02 10:00:00.5'", "TEXT", "'2027-01-02 10:00:00.5'"},
      {"timestamptz", "'2027-01-02 11:00+01'", "TEXT", "'2027-01-02 10:00:00+00:00'"},
      {"uuid", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "TEXT", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"},
      {"json", R"('{"a":1}')", "TEXT", R"('{"a":1}')"},
      {"jsonb", R"('{"a":1}')", "TEXT", R"('{"a": 1}')"},
      {"jsonb", "'1'", "TEXT", "'1'"},
      {"integer[]", "'{1,2,NULL}'", "TEXT", "'{1,2,NULL}'"},
      {"amount", "3", "INTEGER", "3"},
      {"mood", "'sad'", "TEXT", "'sad'"},
      {"varchar(9)", "'007'", "TEXT", "'007'"},
      {"interval", "'26 hours'", "TEXT", "'26:00:00'"}};
  Fleet fleet(to_sqlite,
              "CREATE DOMAIN amount AS int; CREATE TYPE mood AS ENUM ('sad');" + table_of(mappings));
  check_mappings(fleet, mappings);
}

TEST_CASE("each declared type of SQLite's has its documented form in PostgreSQL", "[postgres]") {
  const std::string plain = "timestamp without time zone";
  const std::string zoned = "timestamp with time zone";
  const std::vector<Mapping> mappings = {
      {"BOOLEAN", "1", "boolean", "1"},
      {"BOOL", "0", "boolean", "0"},
      {"DATE", "'2027-01-02'", "date", "'2027-01-02'"},
      {"TIME", "'10:00'", "time without time zone", "'10:00:00'"},
      {"DATETIME", "'2027-01-02T10:00:00.500'", plain, "'2027-01-02 10:00:00.5'"},
      {"TIMESTAMP", "'2027-01-02 10:00:00'", plain, "'2027-01-02 10:00:00'"},
      {"DATETIME", "'2027-01-02T10:00:00Z'", zoned, "'2027-01-02 10:00:00+00'"},
      {"TIMESTAMPTZ", "'2027-01-02 11:00+01:00'", zoned, "'2027-01-02 10:00:00+00'"},
      {"UUID", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"},
      {"JSON", R"('{"a":1}')", "json", R"('{"a":1}')"},
      {"INTEGER", "-9223372036854775808", "bigint", "-9223372036854775808"},
      {"TINYINT", "300", "bigint", "300"},
      {"REAL", "0.1 + 0.2", "double precision", "0.30000000000000004"},
      {"FLOAT", "9e999", "double precision", "inf"},
      {"BLOB", "x'00ff'", "bytea", "x'00ff'"},
      {"NUMERIC", "0.99", "numeric", "0.99"},
      {"DECIMAL", "5", "numeric", "5"},
      {"VARCHAR(2)", "'longer'", "text", "'longer'"},
      {"", "'none'", "text", "'none'"},
      {"", "5", "text", "'5'"},
      {"INTEGER", "'many'", "text", "'many'"},
      {"BOOLEAN", "2", "text", "'2'"},
      {"DATE", "'2027-02-30'", "text", "'2027-02-30'"},
      {"DATETIME", "1798884000", "text", "'1798884000'"},
      {"UUID", "'none'", "text", "'none'"},
      {"JSON", "'{oops'", "text", "'{oops'"}};
  Fleet fleet(from_sqlite, table_of(mappings));
  check_mappings(fleet, mappings);
}

TEST_CASE("a SQLite key that is a date or a UUID stays text", "[postgres]") {
  Fleet fleet(from_sqlite, R"(CREATE TABLE t (day DATE, id UUID, n INT, PRIMARY KEY (day, id));
                              INSERT INTO t VALUES ('2027-01-02', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', 1))");
  for (const char* column : {"day", "id"}) CHECK(type_of(fleet.north, column) == "text");
  fleet.north("UPDATE t SET n = 2");
  check_level(fleet, {"t"});
  CHECK(fleet.hq.rows("SELECT n FROM t") == Lines{"2"});
}

TEST_CASE("another spelling of a value is no change and no conflict", "[postgres]") {
  struct Spelling {
    std::string type, value, other;
  };
  const std::vector<Spelling> spellings = {
      {"timestamptz", "'2027-01-02 10:00+00'", "'2027-01-02T11:00+01:00'"},
      {"timestamptz", "'2027-01-02 10:00+00'", "'2027-01-02 10:00:00'"},
      {"timestamp", "'2027-01-02 10:00'", "'2027-01-02T10:00:00.000'"},
      {"date", "'2027-01-02'", "'2027-01-02 00:00:00'"},
      {"boolean", "true", "'true'"},
      {"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'"},
      {"numeric(10,2)", "0.30", "0.1 + 0.2"},
      {"numeric(20,2)", "1.50", "'1.5'"},
      {"jsonb", R"('{"a": 1, "b": 2}')", R"('{"b":2,"a":1}')"},
      {"integer[]", "'{1,2}'", "'{1, 2}'"}};
  for (const auto& [type, value, other] : spellings) {
    INFO(type << " " << other);
    Fleet fleet(
        to_sqlite,
        fmt::format(
            "CREATE TABLE t (id int PRIMARY KEY, v {0}); INSERT INTO t VALUES (1, {1}), (2, {1}), (3, NULL)",
            type, value));
    const auto at_parent = fleet.hq.rows("SELECT v FROM t WHERE id = 1").at(0);
    const auto at_child = fleet.north.rows("SELECT v FROM t WHERE id = 1").at(0);
    fleet.hq(fmt::format("UPDATE t SET v = NULL WHERE id = 2; UPDATE t SET v = {} WHERE id = 3", value));
    fleet.north(fmt::format("UPDATE t SET v = {0}; INSERT INTO t VALUES (4, {0})", other));
    check_level(fleet, {});
    CHECK(fleet.hq.rows("SELECT v FROM t ORDER BY id") == Lines{at_parent, "NULL", at_parent, at_parent});
    CHECK(fleet.north.rows("SELECT v FROM t ORDER BY id") == Lines{at_child, "NULL", at_child, at_child});
  }
}

TEST_CASE("a key in another spelling names one row", "[postgres]") {
  Fleet fleet(to_sqlite, "CREATE TABLE t (id uuid PRIMARY KEY, n int)");
  fleet.north("INSERT INTO t VALUES ('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', 1)");
  fleet.must("north", {"run"});
  fleet.north("UPDATE t SET n = 2");
  check_level(fleet, {"t"});
  fleet.check_all("t", {"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'|2"});
}

TEST_CASE("a PostgreSQL child edits a value that its SQLite parent spells otherwise", "[postgres]") {
  Fleet fleet(from_sqlite, R"(CREATE TABLE t (id INT PRIMARY KEY, at DATETIME, price NUMERIC, n INT);
      INSERT INTO t VALUES (1, '2027-01-02T10:00', 1.5, 0), (2, '2027-01-02T10:00', 1.5, 0))");
  fleet.north("UPDATE t SET n = 1 WHERE id = 1; UPDATE t SET at = at + '1 day', price = 2.25 WHERE id = 2");
  check_level(fleet, {});
  CHECK(rows_at(fleet, "hq", "t") == Lines{"1|'2027-01-02T10:00'|1.5|1", "2|'2027-01-03 10:00:00'|2.25|0"});
}

TEST_CASE("a value that does not fit holds the link and is never rounded or cut", "[postgres]") {
  const auto [type, misfit] =
      GENERATE(table<std::string, std::string>({{"numeric(10,2)", "1.234"},
                                                {"numeric(4,2)", "100"},
                                                {"numeric(20,2)", "'1.005'"},
                                                {"varchar(3)", "'long'"},
                                                {"varchar(3)", "'abc  '"},
                                                {"text", "CAST(x'610062' AS TEXT)"},
                                                {"text", "CAST(x'c328ff' AS TEXT)"},
                                                {"date", "'2027-01-02 10:00:00'"},
                                                {"date", "'2027-02-30'"},
                                                {"date", "'today'"},
                                                {"timestamp(0)", "'2027-01-02 10:00:00.5'"},
                                                {"timestamp", "'2027-01-02 10:00:00.1234567'"},
                                                {"integer", "1.5"},
                                                {"smallint", "40000"},
                                                {"integer", "'many'"},
                                                {"real", "16777217"},
                                                {"boolean", "2"},
                                                {"uuid", "'none'"},
                                                {"jsonb", "'{oops'"},
                                                {"numeric(4,2)[]", "'{1.234}'"},
                                                {"mood", "'glad'"}}));
  INFO(type << " " << misfit);
  Fleet fleet(to_sqlite,
              "CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE t (id int PRIMARY KEY, odd " + type + ")");
  fleet.north("INSERT INTO t VALUES (6, NULL), (7, " + misfit + ")");
  check_outcome(fleet.send_up(), 1, {"north is held", "id 7", "odd"});
  CHECK(rows_at(fleet, "hq", "t").empty());
  fleet.must("hq", {"skip", "north"});
  fleet.rounds({"hq", "north"}, 1);
  fleet.check_all("t", {"6|NULL"});
  CHECK(fleet.conflicts("hq", {"kind", "lost.id"}) == Lines{"'skipped'|7"});
}

TEST_CASE("a value that does not fit goes through once it or its column is changed", "[postgres]") {
  Fleet fleet(to_sqlite,
              "CREATE TABLE t (id int PRIMARY KEY, code varchar(3)); INSERT INTO t VALUES (1, 'a')");
  fleet.north("UPDATE t SET code = 'long'");
  check_outcome(fleet.send_up(), 1, {"north is held", "id 1", "code"});
  Lines expected = {"1|'long'"};
  SECTION("the value") {
    fleet.north("UPDATE t SET code = 'lng'");
    fleet.attempt("north", {"run"});
    expected = {"1|'lng'"};
  }
  SECTION("the column") { fleet.hq("ALTER TABLE t ALTER code TYPE varchar(4)"); }
  fleet.rounds({"hq", "north"});
  fleet.check_all("t", expected);
}

TEST_CASE("a PostgreSQL child holds for a later value that does not fit its column", "[postgres]") {
  Fleet fleet(from_sqlite,
              "CREATE TABLE t (id INT PRIMARY KEY, amount INTEGER); INSERT INTO t VALUES (1, 1)");
  fleet.hq("INSERT INTO t VALUES (2, 2.5)");
  fleet.must("hq", {"run"});
  check_outcome(fleet.attempt("north", {"run"}), 1, {"hq is held", "id 2", "amount"});
  CHECK(rows_at(fleet, "north", "t") == Lines{"1|1"});
  fleet.north("ALTER TABLE t ALTER amount TYPE numeric");
  check_level(fleet, {"t"});
}

TEST_CASE("a child's own table may have other types and another order of columns", "[postgres]") {
  const Engines engines = GENERATE(both_postgres, from_sqlite);
  const Office office(engines);
  office.init(
      "hq",
      "CREATE TABLE t (id int PRIMARY KEY, n int, day text); INSERT INTO t VALUES (1, 5, '2027-01-02')");
  office.database("north")(
      "CREATE TABLE t (day date, own text DEFAULT 'mine', n numeric(6,1), id bigint PRIMARY KEY)");
  load_north(office);
  CHECK(rows_at(office, "north", "t") == Lines{"'2027-01-02'|'mine'|5.0|1"});
  office.database("north")("UPDATE t SET n = n + 1, day = day + 1");
  check_level(office, {});
  CHECK(rows_at(office, "hq", "t") == Lines{"1|6|'2027-01-03'"});
}

TEST_CASE("rules add and compare numerics exactly", "[postgres]") {
  const Engines engines = GENERATE(both_postgres, to_sqlite);
  Fleet fleet(engines,
              R"(CREATE TABLE t (id int PRIMARY KEY, small numeric(10,2), large numeric, top numeric);
                          INSERT INTO t VALUES (1, 0.10, 100000000000000000000.01, 1))",
              {"[tables.t]\nresolve = { small = 'add', large = 'add', top = 'max' }"});
  fleet.hq("UPDATE t SET small = 0.30, large = 100000000000000000000.02, top = 9");
  fleet.north("UPDATE t SET small = 0.21, large = '100000000000000000000.04', top = '10'");
  fleet.settle();
  CHECK(rows_at(fleet, "hq", "t") == Lines{"1|0.41|100000000000000000000.05|10"});
  CHECK(fleet.north.text("SELECT small || ' ' || large || ' ' || top FROM t") ==
        "0.41 100000000000000000000.05 10");
}

}  // namespace packmule::test::postgres
