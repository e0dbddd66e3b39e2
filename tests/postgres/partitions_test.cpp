// A partitioned table travels as one table, whatever happens to its partitions.
#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

/// Two levels, and a partition whose columns lie in another order.
constexpr const char* sales = R"(
  CREATE TABLE sales (id int PRIMARY KEY, region text) PARTITION BY RANGE (id);
  CREATE TABLE low PARTITION OF sales FOR VALUES FROM (0) TO (100) PARTITION BY HASH (id);
  CREATE TABLE low_0 PARTITION OF low FOR VALUES WITH (MODULUS 2, REMAINDER 0);
  CREATE TABLE low_1 PARTITION OF low FOR VALUES WITH (MODULUS 2, REMAINDER 1);
  CREATE TABLE high (region text, id int NOT NULL);
  ALTER TABLE sales ATTACH PARTITION high FOR VALUES FROM (100) TO (200);
  INSERT INTO sales VALUES (1, 'north'), (2, 'south'), (3, 'north'), (101, 'north'), (102, 'south'))";

const Words northern = {"--all", "--where", "region = 'north'"};

void check_north_has(const Fleet& fleet, const Lines& ids) {
  check_level(fleet, {"sales WHERE region = 'north'"});
  CHECK(fleet.database("north").rows("SELECT id FROM sales ORDER BY id") == ids);
}

}  // namespace

TEST_CASE("a filtered partitioned table has the same rows by a first load as by streaming", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite), sales, northern);
  CHECK(tables_at(fleet, "north") == Lines{"'sales'"});
  check_north_has(fleet, {"1", "3", "101"});
  fleet.hq(R"(INSERT INTO high VALUES ('north', 103), ('south', 104); UPDATE sales SET id = 150 WHERE id = 1;
              UPDATE sales SET region = 'north' WHERE id = 2; UPDATE high SET region = 'west' WHERE id = 101)");
  fleet.north("INSERT INTO sales VALUES (4, 'north'); UPDATE sales SET id = 160 WHERE id = 3");
  check_north_has(fleet, {"2", "4", "103", "150", "160"});
  fleet.grow("hq", "late");
  CHECK(rows_at(fleet, "late", "sales") == rows_at(fleet, "north", "sales"));
  CHECK(fleet.hq.rows("SELECT relreplident FROM pg_class WHERE relname IN ('low_0', 'low_1', 'high')") ==
        Lines(3, "'f'"));
}

TEST_CASE("a child keeps level as partitions come and go", "[postgres]") {
  const std::string create = "CREATE TABLE extra PARTITION OF sales FOR VALUES FROM (200) TO (300);";
  const auto [change, ids] = GENERATE_COPY(table<std::string, Lines>(
      {{create + "INSERT INTO sales VALUES (201, 'north'), (202, 'south')", {"1", "3", "101", "201"}},
       {create + R"(INSERT INTO sales VALUES (201, 'north'), (202, 'south'), (203, 'north');
                   UPDATE sales SET region = 'north' WHERE id = 202; DELETE FROM sales WHERE id = 201)",
        {"1", "3", "101", "202", "203"}},
       {R"(CREATE TABLE extra (LIKE sales); INSERT INTO extra VALUES (201, 'north'), (202, 'south');
          ALTER TABLE sales ATTACH PARTITION extra FOR VALUES FROM (200) TO (300))",
        {"1", "3", "101", "201"}},
       {"ALTER TABLE sales DETACH PARTITION high; INSERT INTO high VALUES ('north', 103)", {"1", "3"}},
       {R"(ALTER TABLE sales DETACH PARTITION high; INSERT INTO high VALUES ('north', 103);
          ALTER TABLE sales ATTACH PARTITION high FOR VALUES FROM (100) TO (200))",
        {"1", "3", "101", "103"}},
       {"UPDATE high SET region = 'north'; DROP TABLE high", {"1", "3"}},
       {"TRUNCATE high", {"1", "3"}},
       {"TRUNCATE low; INSERT INTO sales VALUES (5, 'north')", {"5", "101"}},
       {"TRUNCATE sales", {}}}));
  INFO(change);
  Fleet fleet(GENERATE(both_postgres, to_sqlite), sales, northern);
  fleet.hq(change);
  check_north_has(fleet, ids);
  fleet.hq("UPDATE sales SET region = 'west'");
  check_north_has(fleet, {});
}

TEST_CASE("a child's row for which there is no partition holds the link until there is one", "[postgres]") {
  Fleet fleet(to_sqlite, sales, northern);
  fleet.north("INSERT INTO sales VALUES (201, 'north')");
  check_outcome(fleet.send_up(), 1, {"north is held", "partition", "id 201"});
  fleet.hq("CREATE TABLE rest PARTITION OF sales DEFAULT");
  fleet.must("hq", {"run"});
  check_north_has(fleet, {"1", "3", "101", "201"});
}

TEST_CASE("a child may partition its own table", "[postgres]") {
  const Office office(GENERATE(both_postgres, from_sqlite));
  office.init(
      "hq",
      "CREATE TABLE sales (id int PRIMARY KEY, region text); INSERT INTO sales VALUES (1, 'a'), (101, 'b')");
  office.database("north")(sales + std::string("; DELETE FROM sales"));
  load_north(office);
  office.database("north")("UPDATE high SET region = 'c'");
  office.database("hq")("UPDATE sales SET id = 102 WHERE id = 1");
  check_level(office, {"sales"});
  CHECK(rows_at(office, "north", "high") == Lines{"'a'|102", "'c'|101"});
}

}  // namespace packmule::test::postgres
