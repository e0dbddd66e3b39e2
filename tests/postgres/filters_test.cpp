// A filter means what it means in PostgreSQL.
#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

constexpr const char* people = R"(
  CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
  CREATE TYPE size AS ENUM ('small', 'medium', 'large');
  CREATE FUNCTION is_odd(n int) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT n % 2 = 1';
  CREATE FUNCTION fickle(n int) RETURNS boolean LANGUAGE sql AS 'SELECT n % 2 = 1';
  CREATE TABLE other (id int PRIMARY KEY);
  CREATE TABLE t (id int PRIMARY KEY, name text COLLATE "und-x-icu", login text COLLATE caseless, code char(4),
                  n int, price numeric, size size, at timestamptz, tags text[], doc jsonb,
                  twice int GENERATED ALWAYS AS (2 * n) STORED);)";

std::string insert_people(int first) {
  return fmt::format(R"(INSERT INTO t VALUES
    ({0} + 1, 'Ärger', 'ANN', '1', 1, 9.50, 'small', '2027-01-01 23:30+00', '{{a,b}}', '{{"vip": true}}'),
    ({0} + 2, 'Zoe', 'bob', '20', 2, 10, 'large', '2027-01-02 00:30+00', '{{}}', '{{}}'),
    ({0} + 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);)",
                     first);
}

const std::string ids = "(SELECT id FROM t) AS s";

}  // namespace

TEST_CASE("a filter picks the same rows in the first load and later as PostgreSQL does", "[postgres]") {
  const std::string where =
      GENERATE("name < 'b'", "login = 'ann'", "code = '1 '", "n <> 1", "NOT (n = 1)", "n IS DISTINCT FROM 1",
               "code::int > 3", "price < 10", "size > 'medium'", "at::date = '2027-01-01'",
               "at < '2027-01-02'", "'a' = ANY (tags)", "doc ? 'vip'", "name ~* '^z' -- a remark",
               "t.n / 2 = 0", "is_odd(n)", "twice = 4", "name <> 'now(); $1' AND n = 2");
  INFO(where);
  Office office(to_sqlite);
  office.environment = {"PGTZ=Asia/Tokyo"};
  office.init("hq", people + insert_people(0));
  load_north(office, {"--table", "t", "--where", where});
  office.database("hq")(insert_people(10) + insert_people(20) + "DELETE FROM t WHERE id > 20");
  office.rounds({"hq", "north"}, 1);
  const Lines expected = rows_at(office, "hq", "(SELECT id FROM t WHERE " + where + "\n) AS s");
  CHECK((expected.size() == 2 || expected.size() == 4));
  CHECK(rows_at(office, "north", ids) == expected);

  office.database("hq")("DELETE FROM t");
  office.rounds({"hq", "north"}, 1);
  CHECK(rows_at(office, "north", ids).empty());
}

TEST_CASE("a filter that is wrong or could change its mind is refused", "[postgres]") {
  const Office office(to_sqlite);
  office.init("hq", people);
  const Lines schema = schema_at(office, "hq");
  for (const char* where : {"n = ",
                            "nmae = 'a'",
                            "n",
                            "name = 1",
                            "true; DROP TABLE other",
                            "true) OR (true",
                            "n = $1",
                            "random() > 0",
                            "at > now()",
                            "at > CURRENT_DATE",
                            "at > CURRENT_TIMESTAMP",
                            "at > 'now'",
                            "at > 'yesterday'::date",
                            "age(at) > '1 day'",
                            "name = current_user",
                            "name = current_setting('port')",
                            "fickle(n)",
                            "count(*) > 0",
                            "id IN (SELECT nothing FROM other)",
                            "id IN (SELECT relnatts FROM pg_class)",
                            "unknown(id)",
                            "-- to do"}) {
    INFO(where);
    check_outcome(office.attempt("hq", {"publish", "some", "--table", "t", "--where", where}), 1,
                  {"t: the WHERE is wrong"});
  }
  CHECK(schema_at(office, "hq") == schema);
}

TEST_CASE("a row on which the filter fails does not pass and stops no other", "[postgres]") {
  Fleet fleet(to_sqlite,
              "CREATE TABLE t (id int PRIMARY KEY, code text); INSERT INTO t VALUES (1, '5'), (3, '6')",
              {"--all", "--where", "code::int > 1"});
  fleet.hq("INSERT INTO t VALUES (2, 'x')");
  fleet.grow("hq", "late");
  CHECK(rows_at(fleet, "late", ids) == Lines{"1", "3"});
  fleet.hq(
      "INSERT INTO t VALUES (4, 'y'), (5, '7'); UPDATE t SET code = 'z' WHERE id = 1; UPDATE t SET code = "
      "'8' WHERE id = 2");
  fleet.north("INSERT INTO t VALUES (6, 'w'), (7, '9')");
  fleet.settle();
  CHECK(rows_at(fleet, "north", ids) == Lines{"2", "3", "5", "7"});
  CHECK(fleet.conflicts("hq", {"kind", "lost.id"}) == Lines{"'refused'|6"});
}

TEST_CASE("a subscription's value is compared as its PostgreSQL column compares", "[postgres]") {
  const auto [column, value] = GENERATE(table<std::string, std::string>({{"login", "ann"},
                                                                         {"price", "9.5"},
                                                                         {"code", "1"},
                                                                         {"size", "small"},
                                                                         {"at", "2027-01-02 00:30+01"},
                                                                         {"twice", "2"}}));
  INFO(column);
  Fleet fleet(to_sqlite, people + insert_people(0), {"--table", "t", "--subscribe-by", column},
              "all=" + value);
  fleet.hq(insert_people(10));
  fleet.north("UPDATE t SET name = 'edited'");
  check_level(fleet, {});
  CHECK(rows_at(fleet, "north", ids) == Lines{"1", "11"});
  CHECK(fleet.hq.rows("SELECT id FROM t WHERE name = 'edited'") == Lines{"1"});
}

}  // namespace packmule::test::postgres
