// Every kind of table, value and statement arrives as it was.
#include "tests/commands/observing.hpp"

namespace packmule::test::commands {
namespace {

constexpr const char* albums = R"(
  CREATE TABLE albums (id INTEGER PRIMARY KEY, title TEXT UNIQUE);
  CREATE TABLE tracks (id INTEGER PRIMARY KEY, album BIGINT REFERENCES albums ON DELETE CASCADE);
  INSERT INTO albums VALUES (1, 'a'), (2, 'b');
  INSERT INTO tracks VALUES (1, 1), (2, 2))";

/// `columns` has a key `k` and a value `v`.
void check_changes_both_ways(Engines engines, const std::string& columns) {
  INFO(columns);
  const std::string table = R"("the ""odd"" {table}'s name")";
  Pair pair(engines, "CREATE TABLE " + table + columns + "; INSERT INTO " + table +
                         " (k, v) VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'e'), (6, 'f')");
  CHECK(rows_at(pair, "north", table) == rows_at(pair, "hq", table));

  pair.hq("UPDATE " + table + " SET v = 'A' WHERE v = 'a'; DELETE FROM " + table + " WHERE v = 'b';" +
          "UPDATE " + table + " SET k = 7 WHERE v = 'c'");
  pair.north("UPDATE " + table + " SET v = 'D' WHERE v = 'd'; DELETE FROM " + table + " WHERE v = 'e';" +
             "UPDATE " + table + " SET k = 8 WHERE v = 'f'; INSERT INTO " + table +
             " (k, v) VALUES (9, 'g')");
  pair.settle();
  CHECK(pair.hq.rows("SELECT CAST(k AS INTEGER), v FROM " + table + " ORDER BY 1") ==
        Lines{"1|'A'", "4|'D'", "7|'c'", "8|'f'", "9|'g'"});
  CHECK(rows_at(pair, "north", table) == rows_at(pair, "hq", table));
  CHECK(link_status(pair, "hq", "conflicts") == "0");
}

}  // namespace

TEST_CASE("every kind of SQLite table is loaded and then changes both ways", "[commands]") {
  const std::string columns = GENERATE(
      "(k INTEGER PRIMARY KEY, v)", "(k INTEGER PRIMARY KEY AUTOINCREMENT, v)",
      "(k INTEGER PRIMARY KEY DESC, v)", "(k TEXT PRIMARY KEY, v)", "(v, k PRIMARY KEY) WITHOUT ROWID",
      "(k INT PRIMARY KEY, v ANY) STRICT", "(v, k, j DEFAULT 'j', PRIMARY KEY (j, k DESC))",
      "(k REAL NOT NULL UNIQUE, v)", "(k INTEGER PRIMARY KEY, v UNIQUE ON CONFLICT REPLACE)",
      "(k INTEGER PRIMARY KEY, a AS (v || k), v, b AS (upper(v)) STORED UNIQUE)",
      "(k TEXT COLLATE NOCASE PRIMARY KEY, v TEXT COLLATE NOCASE) STRICT, WITHOUT ROWID",
      "(k TEXT PRIMARY KEY, v, rowid DEFAULT 1, oid, [select], \"a\"\"b\", 'x{}y', [größe ?1], new, old)");
  check_changes_both_ways({}, columns);
}

TEST_EACH_PAIR("every kind of key is loaded and then changes both ways", "[commands]") {
  check_changes_both_ways(
      engines,
      GENERATE(
          "(k INTEGER PRIMARY KEY, v TEXT)", "(v TEXT, k TEXT PRIMARY KEY)",
          "(v TEXT, k INT, j TEXT DEFAULT 'j', PRIMARY KEY (j, k))", "(k REAL NOT NULL UNIQUE, v TEXT)",
          R"((k INT PRIMARY KEY, v TEXT UNIQUE, "select" INT, "a""b" INT, "x{}y" INT, "größe $1" INT, "K 2" INT))"));
}

TEST_CASE("a key that changes only in its letter case changes at the other end", "[commands]") {
  Pair pair("CREATE TABLE t (k TEXT COLLATE NOCASE PRIMARY KEY, v); INSERT INTO t VALUES ('a', 1), ('b', 2)");
  pair.hq("UPDATE t SET k = 'A' WHERE k = 'a'");
  pair.north("UPDATE t SET k = 'B' WHERE k = 'b'");
  pair.settle();
  pair.check_both("t", {"'A'|1", "'B'|2"});
}

TEST_CASE("values keep their type and bytes", "[commands]") {
  const auto insert = [](const std::string& origin) {
    return "INSERT INTO t SELECT '" + origin + R"(' || column1, column2 FROM (VALUES
      (1, NULL), (2, ''), (3, 0.1 + 0.2), (4, 9e999), (5, -9e999), (6, 9223372036854775807),
      (7, -9223372036854775808), (8, x'00ff'), (9, x''), (10, CAST(x'610062' AS TEXT)),
      (11, CAST(x'c328ff' AS TEXT)), (12, 1.0), (13, '1'), (14, 1), (15, 5e-324), (16, -0.0));)";
  };
  Pair pair("CREATE TABLE t (k TEXT PRIMARY KEY, v);" + insert("load"));
  pair.hq(insert("down") + "UPDATE t SET v = 1 WHERE k = 'load12'");
  pair.north(insert("up") + "UPDATE t SET v = 1.0 WHERE k = 'load14'");
  const Lines written = rows_at(pair, "north", "t WHERE k GLOB 'up*'");
  pair.settle();
  CHECK(rows_at(pair, "hq", "t WHERE k GLOB 'up*'") == written);
  CHECK(rows_at(pair, "north", "t").size() == 48);
  CHECK(rows_at(pair, "north", "t") == rows_at(pair, "hq", "t"));
  pair.check_both("t WHERE k IN ('load12', 'load14')", {"'load12'|1", "'load14'|1.0"});
}

TEST_EACH_PAIR("values of the types that both engines have arrive as they were", "[commands]") {
  const auto insert = [](Engine engine, const std::string& origin) {
    const auto row = [&](const std::string& values, std::string_view bytes) {
      return "INSERT INTO t VALUES ('" + origin + "', " + values + ", " + blob_literal(engine, bytes) + ");";
    };
    return row("9223372036854775807, 0.30000000000000004, ''", "") +
           row("-9223372036854775808, 5e-324, 'tab\t line\n return\r \\N \\. \"{a,b}\" '' größe 🐴'",
               {"\0\xff\\", 3}) +
           row("0, 1.7976931348623157e308, 'NULL'", "NULL") + row("1, NULL, NULL", "\n");
  };
  Pair pair(engines, "CREATE TABLE t (k TEXT, i BIGINT, r REAL, s TEXT, b BLOB, PRIMARY KEY (k, i));" +
                         insert(engines.parent, "load"));
  pair.hq(insert(engines.parent, "down"));
  pair.north(insert(engines.child, "up"));
  const Lines written = pair.north.rows("SELECT i, r, s, b FROM t WHERE k = 'up' ORDER BY i");
  REQUIRE(written.size() == 4);
  pair.settle();
  for (const std::string origin : {"load", "down", "up"}) {
    for (Sql* site : {&pair.hq, &pair.north})
      CHECK(site->rows("SELECT i, r, s, b FROM t WHERE k = '" + origin + "' ORDER BY i") == written);
  }
  check_idle(pair, {"hq", "north"});
}

TEST_CASE("a row that REPLACE pushes out is gone at the other end", "[commands]") {
  const std::string index =
      GENERATE("(email)", "(email COLLATE NOCASE)", "(lower(email))", "(email) WHERE email <> 'none'");
  INFO(index);
  Pair pair("CREATE TABLE u (id INTEGER PRIMARY KEY, email); CREATE UNIQUE INDEX one ON u " + index +
            "; INSERT INTO u VALUES (1, 'a'), (3, 'c')");
  pair.hq("INSERT OR REPLACE INTO u VALUES (2, 'a')");
  pair.rounds({"hq", "north"}, 1);
  pair.check_both("u", {"2|'a'", "3|'c'"});
  pair.north("UPDATE OR REPLACE u SET email = 'a' WHERE id = 3");
  pair.rounds({"north", "hq"}, 1);
  pair.check_both("u", {"3|'a'"});
  CHECK(link_status(pair, "north", "conflicts") == "0");
}

TEST_CASE("a row pushed out by a unique index newer than the last pass is not missed in silence",
          "[commands]") {
  Pair pair;
  pair.hq("CREATE UNIQUE INDEX one ON notes (body); INSERT OR REPLACE INTO notes VALUES (2, 'one')");
  const Outcome pass = pair.attempt("hq", {"run"});
  if (pass.code != 0) return check_outcome(pass, 1, {"notes"});
  pair.settle();
  pair.check_both("notes", {"2|'one'"});
}

TEST_EACH_PAIR("rows may swap their unique values", "[commands]") {
  Pair pair(engines,
            "CREATE TABLE u (id INTEGER PRIMARY KEY, seat INT UNIQUE); INSERT INTO u VALUES (1, 1), (2, 2), "
            "(3, 3)");
  const std::string rotate = "UPDATE u SET seat = -seat; UPDATE u SET seat = -seat % 3 + 1";
  pair.hq(rotate);
  pair.rounds({"hq", "north"}, 1);
  pair.check_both("u", {"1|2", "2|3", "3|1"});
  pair.north(rotate);
  pair.rounds({"north", "hq"}, 1);
  pair.check_both("u", {"1|3", "2|1", "3|2"});
}

TEST_CASE("a search index is passed over and each site's triggers keep its own", "[commands]") {
  const std::string schema = R"(
    CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);
    CREATE VIRTUAL TABLE search USING fts5 (body);
    CREATE TRIGGER index_note AFTER INSERT ON notes BEGIN INSERT INTO search VALUES (new.body); END;)";
  const Office office;
  office.init("hq", schema + "INSERT INTO notes VALUES (1, 'old mule')");
  CHECK_THAT(office.must("hq", {"publish", "all", "--all"}).out,
             says("Passed over search: it is a virtual table") && says("Passed over search_data"));
  office.database("north")(schema);
  office.add_child("hq", "north", "all");
  office.rounds({"hq", "north"}, 1);
  office.database("hq")("INSERT INTO notes VALUES (2, 'new mule')");
  office.database("north")("INSERT INTO notes VALUES (3, 'own mule')");
  office.rounds({"hq", "north"});
  for (const char* site : {"hq", "north"})
    CHECK(rows_at(office, site, "search('mule')") == Lines{"'new mule'", "'old mule'", "'own mule'"});
}

TEST_EACH_PAIR("what a trigger added after publishing writes arrives once", "[commands]") {
  Pair pair(engines);
  const std::string stamp = "UPDATE notes SET body = body || '!' WHERE id = new.id";
  after_insert(pair.hq, "notes", stamp);
  SECTION("if the parent alone has it") {}
  SECTION("if both have it") { after_insert(pair.north, "notes", stamp); }
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.settle();
  pair.check_both("notes", {"1|'one'", "2|'two!'"});
}

TEST_EACH_PAIR("rows that would cascade survive a change to the row they refer to", "[commands]") {
  Pair pair(engines, albums);
  pair.hq("UPDATE albums SET title = 'A' WHERE id = 1");
  pair.north("UPDATE albums SET title = 'B' WHERE id = 2");
  pair.settle();
  pair.check_both("albums", {"1|'A'", "2|'B'"});
  pair.check_both("tracks", {"1|1", "2|2"});

  obey_foreign_keys(pair.north, true);
  pair.north("DELETE FROM albums WHERE id = 2");
  pair.settle();
  pair.check_both("tracks", {"1|1"});
}

TEST_EACH_PAIR("a child's delete cascades at the parent to a row that the child has not seen", "[commands]") {
  Pair pair(engines, albums);
  pair.hq("INSERT INTO tracks VALUES (3, 2)");
  obey_foreign_keys(pair.north, true);
  pair.north("DELETE FROM albums WHERE id = 2");
  pair.settle();
  pair.check_both("tracks", {"1|1"});
}

TEST_CASE("the first load makes the file with its keys and constraints and indexes", "[commands]") {
  const Office office;
  office.init("hq", R"(
    CREATE TABLE makers (name TEXT PRIMARY KEY COLLATE NOCASE) WITHOUT ROWID;
    CREATE TABLE parts (id INTEGER PRIMARY KEY, maker TEXT NOT NULL REFERENCES makers ON UPDATE CASCADE,
                        code TEXT UNIQUE, price REAL DEFAULT 1.5 CHECK (price > 0)) STRICT;
    CREATE TABLE unused (id INTEGER PRIMARY KEY);
    CREATE INDEX by_price ON parts (price DESC) WHERE price > 1;
    INSERT INTO makers VALUES ('Acme');
    INSERT INTO parts VALUES (1, 'Acme', 'x', 2))");
  const Lines schema = schema_at(office, "hq");
  office.must("hq", {"publish", "all", "--all"});
  office.add_child("hq", "north", "all");
  office.rounds({"hq", "north"}, 1);
  CHECK(schema_at(office, "north").size() > schema.size());
  const std::string own = "SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE '%packmule%' ORDER BY 1";
  CHECK(office.database("north").rows(own) == office.database("hq").rows(own));
  CHECK(rows_at(office, "north", "parts") == Lines{"1|'Acme'|'x'|2.0"});
}

TEST_CASE("a WHERE orders text as its UTF-16 database does", "[commands]") {
  const Office office;
  office.init("hq",
              "PRAGMA encoding = 'UTF-16le'; CREATE TABLE t (k TEXT PRIMARY KEY);"
              "INSERT INTO t VALUES ('a'), ('c'), (char(256))");
  office.must("hq", {"publish", "late", "--table", "t", "--where", "k > 'b'"});
  office.add_child("hq", "north", "late");
  office.rounds({"hq", "north"}, 1);
  REQUIRE(office.database("hq").rows("SELECT k FROM t WHERE k > 'b'") == Lines{"'c'"});
  CHECK(rows_at(office, "north", "t") == Lines{"'c'"});
}

}  // namespace packmule::test::commands
