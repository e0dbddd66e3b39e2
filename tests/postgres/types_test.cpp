// From PostgreSQL to PostgreSQL every value is exact, whatever the settings.
#include "model/text.hpp"
#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

struct Samples {
  std::string type;
  Words values;
};

const std::vector<Samples> samples = {
    {"smallint", {"-32768", "32767"}},
    {"integer", {"-2147483648", "2147483647"}},
    {"bigint", {"-9223372036854775808", "9223372036854775807"}},
    {"real", {"0.1", "3.4028235e38", "1e-45", "NaN", "-Infinity", "-0", "0"}},
    {"double precision", {"0.30000000000000004", "5e-324", "NaN", "Infinity", "-0", "0"}},
    {"numeric", {"1.0", "1.00", "123456789012345678901234567890.000000000000000000001", "NaN", "-Infinity"}},
    {"numeric(10,2)", {"0.10", "-99999999.99", "5", "NaN"}},
    {"numeric(15,15)", {"0.999999999999999", "0.000000000000001"}},
    {"numeric(3,-2)", {"12300", "0"}},
    {"money", {"-92233720368547758.08", "0.01"}},
    {"boolean", {"t", "f"}},
    {"text", {"", "NULL", "\\N", "a\tb\nc\r\\.", "größe 🐴", "{\"a\",b}", " 1 "}},
    {"varchar(5)", {"ab  ", "ab", "ééééé"}},
    {"char(4)", {"a", "", "abcd"}},
    {"\"char\"", {"x", "", "\\377"}},
    {"name", {"pg_class", ""}},
    {"bytea", {"\\x", "\\x00ff5c"}},
    {"date", {"2027-01-02", "4713-01-01 BC", "5874897-12-31", "infinity"}},
    {"time", {"24:00", "00:00:00.000001"}},
    {"timetz", {"10:00+05:45", "04:15+00", "00:00-15:59"}},
    {"timestamp",
     {"2027-01-02 10:00:00.5", "0044-03-15 12:00 BC", "294276-12-31 23:59:59.999999", "-infinity"}},
    {"timestamp(0)", {"2027-01-02 10:00:01"}},
    {"timestamptz",
     {"2027-03-28 02:30:00.000001+01", "1800-01-01 00:00+00", "0044-03-15 12:00+00 BC", "infinity"}},
    {"interval", {"1 day", "24 hours", "-1 year +2 mons -3 days +04:05:06.7", "-1 day -1 hour"}},
    {"uuid", {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}},
    {"json", {R"({"b":1,  "a":2, "a":1e2})", R"({"b":1,"a":2,"a":1e2})", "null", R"("\u0000")"}},
    {"jsonb", {R"({"a": 1.0})", R"({"a": 1.00})", "null", "[]"}},
    {"jsonpath", {"$.a[*] ? (@ > 1)"}},
    {"xml", {"<a b=\"1\">x</a>", "mere <b/> content"}},
    {"inet", {"192.0.2.1/24", "2001:db8::1"}},
    {"cidr", {"192.0.2.0/24"}},
    {"macaddr", {"08:00:2b:01:02:03"}},
    {"macaddr8", {"08:00:2b:01:02:03:04:05"}},
    {"bit(3)", {"010", "000"}},
    {"varbit", {"", "0001"}},
    {"point", {"(0.1,0.30000000000000004)", "(0.1,0.3)"}},
    {"line", {"{1,-1,0}"}},
    {"lseg", {"[(0,0),(1,1)]"}},
    {"box", {"(2,2),(0,0)", "(4,1),(0,0)"}},
    {"path", {"[(0,0),(1,1)]", "((0,0),(1,1))"}},
    {"polygon", {"((0,0),(1,1),(1,0))"}},
    {"circle", {"<(0,0),1>", "<(5,5),1>"}},
    {"tsvector", {"mule:1A,3 pack:2"}},
    {"tsquery", {"pack <-> !mule:*"}},
    {"int4range", {"[1,5)", "empty", "(,)"}},
    {"int8range", {"[1,)"}},
    {"numrange", {"(1.0,2.50]"}},
    {"daterange", {"[2027-01-02,2027-02-01)"}},
    {"tsrange", {"[2027-01-02 10:00,infinity]"}},
    {"tstzrange", {"[2027-01-02 10:00+01,)"}},
    {"int4multirange", {"{[1,3),[5,7)}", "{}"}},
    {"int8multirange", {"{[1,3)}"}},
    {"nummultirange", {"{[1.0,3)}"}},
    {"datemultirange", {"{[2027-01-02,)}"}},
    {"tsmultirange", {"{[2027-01-02 10:00,)}"}},
    {"tstzmultirange", {"{[2027-01-02 10:00+01,)}"}},
    {"oid", {"4294967295"}},
    {"regclass", {"pg_class"}},
    {"regtype", {"integer"}},
    {"xid", {"7"}},
    {"xid8", {"18446744073709551615"}},
    {"tid", {"(1,2)"}},
    {"pg_lsn", {"16/B374D848"}},
    {"pg_snapshot", {"10:20:10,14"}},
    {"integer[]", {"{}", "{1,NULL}", "{{1,2},{3,4}}", "[0:1]={1,2}"}},
    {"text[]", {R"({"",NULL,"NULL","a,\"b\\"})"}},
    {"bytea[]", {R"({"\\x00ff"})"}},
    {"box[]", {"{(1,1),(0,0);(2,2),(0,0)}"}},
    {"timestamptz[]", {R"({"2027-01-02 10:00+01"})"}},
    {"varchar(3)[]", {"{abc,d}"}},
    {"mood", {"sad", "so so"}},
    {"mood[]", {R"({sad,"so so"})"}},
    {"price", {"0.50", "7"}},
    {"price[]", {"{0.50}"}},
    {"place", {R"(("a, b",1))", "(,)"}},
};

constexpr const char* own_types = R"(
  CREATE TYPE mood AS ENUM ('sad', 'so so');
  CREATE DOMAIN price AS numeric(6,2) CHECK (VALUE > 0);
  CREATE TYPE place AS (name text, floor int);)";

/// The last row has nothing but NULL.
constexpr size_t sample_rows = 8;

std::string table_of_every_type() {
  Words columns;
  for (size_t i = 0; i < samples.size(); ++i) columns.push_back(fmt::format("c{} {}", i, samples[i].type));
  return own_types + ("CREATE TABLE t (id int PRIMARY KEY, " + join(columns, ", ") + ");");
}

/// Makes the rows from `first` on hold the samples, each moved on by `shift` rows.
std::string write_samples(size_t first, size_t shift = 0) {
  std::string sql;
  for (size_t row = 0; row < sample_rows; ++row) {
    Words settings;
    for (size_t i = 0; i < samples.size(); ++i) {
      const size_t at = (row + shift) % sample_rows;
      const auto& values = samples[i].values;
      settings.push_back(fmt::format("c{} = {}", i, at < values.size() ? "'" + values[at] + "'" : "NULL"));
    }
    sql += fmt::format("INSERT INTO t VALUES ({0}) ON CONFLICT DO NOTHING; UPDATE t SET {1} WHERE id = {0};",
                       first + row, join(settings, ", "));
  }
  return sql;
}

/// Column by column, so that a failure names the type.
void check_rows_equal(Sql& site, size_t first, Sql& model, size_t models_first) {
  for (size_t i = 0; i < samples.size(); ++i) {
    INFO(samples[i].type);
    const auto query = [&](size_t from) {
      return fmt::format("SELECT c{}::text FROM t WHERE id BETWEEN {} AND {} ORDER BY id", i, from,
                         from + sample_rows - 1);
    };
    CHECK(site.rows(query(first)) == model.rows(query(models_first)));
  }
}

void check_every_type(const Office& office) {
  office.init("hq", table_of_every_type() + write_samples(0));
  load_north(office);
  Sql hq = office.database("hq");
  Sql north = office.database("north");
  check_rows_equal(north, 0, hq, 0);

  hq(write_samples(100));
  north(write_samples(200));
  check_level(office, {"t"});
  check_rows_equal(north, 100, hq, 0);
  check_rows_equal(hq, 200, hq, 0);

  hq(write_samples(200, 1));
  north(write_samples(100, 1));
  check_level(office, {"t"});
  check_rows_equal(hq, 100, hq, 200);

  north("DELETE FROM t");
  check_level(office, {"t"});
  CHECK(rows_at(office, "hq", "t").empty());
}

void set_for_database(const Office& office, const std::string& site, const Words& settings) {
  Sql superuser = superuser_at(office, site);
  for (const auto& setting : settings)
    superuser(fmt::format("ALTER DATABASE {} SET {}", superuser.text("SELECT current_database()"), setting));
}

}  // namespace

TEST_CASE("every type is exact when it is loaded and inserted and updated at either end", "[postgres]") {
  check_every_type(Office(both_postgres));
}

TEST_CASE("no setting of a database or of the environment changes a value", "[postgres]") {
  Office office(both_postgres);
  set_for_database(office, "hq",
                   {"TimeZone = 'Asia/Kathmandu'", "DateStyle = 'SQL, DMY'", "IntervalStyle = sql_standard",
                    "extra_float_digits = -5", "bytea_output = escape", "client_encoding = LATIN1",
                    "default_transaction_isolation = serializable"});
  set_for_database(
      office, "north",
      {"TimeZone = 'America/St_Johns'", "DateStyle = 'Postgres, MDY'", "IntervalStyle = iso_8601",
       "standard_conforming_strings = off", "xmloption = document", "array_nulls = off"});
  office.environment = {"PGTZ=Europe/Oslo", "PGDATESTYLE=German", "PGCLIENTENCODING=WIN1252",
                        "PGOPTIONS=-c extra_float_digits=0"};
  check_every_type(office);
}

TEST_CASE("every type of PostgreSQL's comes back from SQLite as it was", "[postgres]") {
  Fleet fleet(to_sqlite, table_of_every_type() + write_samples(0));
  const Lines before = rows_at(fleet, "hq", "t");
  fleet.north(
      "CREATE TEMP TABLE copy AS SELECT * FROM t; UPDATE copy SET id = id + 100; INSERT INTO t SELECT * FROM "
      "copy");
  check_level(fleet, {});
  check_rows_equal(fleet.hq, 100, fleet.hq, 0);
  CHECK(rows_at(fleet, "hq", "t WHERE id < 100") == before);

  fleet.north("DELETE FROM t");
  check_level(fleet, {});
  CHECK(rows_at(fleet, "hq", "t").empty());
}

TEST_CASE("a key of any type finds its row at the other end", "[postgres]") {
  const Engines engines = GENERATE(both_postgres, to_sqlite);
  INFO(name_of(engines));
  const std::vector<Samples> keys = {
      {"uuid", {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}},
      {"timestamptz", {"2027-01-02 10:00:00.5+01", "infinity"}},
      {"numeric", {"1.50", "1e30"}},
      {"numeric(6,2)", {"1.50", "2"}},
      {"real", {"0.1", "NaN"}},
      {"char(4)", {"a", ""}},
      {"bytea", {"\\x00", "\\x"}},
      {"boolean", {"t", "f"}},
      {"integer[]", {"{1,2}", "{}"}},
      {"mood", {"sad", "so so"}}};
  std::string sql = own_types;
  for (size_t i = 0; i < keys.size(); ++i) {
    sql += fmt::format(
        "CREATE TABLE t{0} (k {1} PRIMARY KEY, n int); INSERT INTO t{0} VALUES ('{2}', 1), ('{3}', 2);", i,
        keys[i].type, keys[i].values[0], keys[i].values[1]);
  }
  Fleet fleet(engines, sql);
  for (size_t i = 0; i < keys.size(); ++i) {
    fleet.hq(fmt::format("UPDATE t{} SET n = 10 WHERE n = 1", i));
    fleet.north(fmt::format("UPDATE t{} SET n = 20 WHERE n = 2", i));
  }
  check_level(fleet, {});
  for (size_t i = 0; i < keys.size(); ++i)
    fleet.check_all(fmt::format("(SELECT n FROM t{}) AS s", i), {"10", "20"});
}

TEST_CASE("a LATIN1 database trades its letters and holds the link for one that it lacks", "[postgres]") {
  const Engines engines = GENERATE(both_postgres, to_sqlite);
  PostgresServer server;
  Office office(engines);
  office.place("hq", server.create_database("western", "ENCODING LATIN1"));
  office.init("hq", "CREATE TABLE größen (id int PRIMARY KEY, maß text); INSERT INTO größen VALUES (1, 'é')");
  load_north(office, {"--all", "--where", "maß <> 'ÿ'"});
  office.database("hq")("INSERT INTO größen VALUES (2, 'ñ'), (9, 'ÿ')");
  office.database("north")("INSERT INTO größen VALUES (3, 'ø')");
  check_level(office, {"größen WHERE id < 9"});
  CHECK(rows_at(office, "north", "größen") == Lines{"1|'é'", "2|'ñ'", "3|'ø'"});

  office.database("north")("INSERT INTO größen VALUES (4, '🐴'), (5, 'å')");
  office.must("north", {"run"});
  check_outcome(office.attempt("hq", {"run"}), 1, {"north is held", "id 4"});
  office.must("hq", {"skip", "north"});
  office.must("hq", {"run"});
  CHECK(rows_at(office, "hq", "größen WHERE id IN (4, 5)") == Lines{"5|'å'"});
  CHECK_THAT(office.must("hq", {"conflicts"}).out, says("🐴"));
}

}  // namespace packmule::test::postgres
