// What a child may change where rows belong by other rows.
#include <utility>

#include "tests/relations/firm.hpp"

namespace packmule::test::relations {

TEST_EACH_PARENT("a child can neither reach nor gain another's rows") {
  Firm firm(engines, music_store + "INSERT INTO tracks VALUES (7, 'rare')", sales + sold_tracks);
  obey_foreign_keys(firm.hq, false);
  firm.hq("INSERT INTO invoices VALUES (80, 8, 0); INSERT INTO lines VALUES (800, 80, 7), (700, 70, 7)");
  Sql ann = firm.database("ann");
  obey_foreign_keys(ann, false);
  const auto everything = [&] {
    return std::vector{rows_at(firm, "hq", "customers"), rows_at(firm, "hq", "invoices"),
                       rows_at(firm, "hq", "lines"), rows_at(firm, "hq", "tracks")};
  };
  const auto before = everything();
  size_t logged = 0;
  for (const char* change :
       {"INSERT INTO invoices VALUES (41, 4, 0); INSERT INTO lines VALUES (410, 41, 1)",
        "UPDATE invoices SET customer = 4 WHERE id = 10", "UPDATE invoices SET customer = NULL WHERE id = 10",
        "INSERT INTO invoices VALUES (40, 1, 0)", "INSERT INTO customers VALUES (4, 1, 'Di')",
        "INSERT INTO customers VALUES (8, 1, 'heir')", "INSERT INTO invoices VALUES (70, 1, 0)",
        "INSERT INTO lines VALUES (102, 10, 6)", "UPDATE lines SET track = 4 WHERE id = 100",
        "INSERT INTO tracks VALUES (6, 'mine'); INSERT INTO lines VALUES (102, 10, 6)"}) {
    INFO(change);
    ann(change);
    firm.rounds({"ann", "hq"}, 1);
    for (const auto& answer : firm.mail("ann")) CHECK_THAT(answer, !says("insert"));
    firm.must("ann", {"run"});
    CHECK(everything() == before);
    check_sales(firm, "ann", "1");
    CHECK(firm.ids("ann", "tracks") == "1 2 3 5");
    const size_t earlier = std::exchange(logged, firm.conflicts().size());
    CHECK(logged > earlier);
  }
}

TEST_EACH_PARENT("a child may make a whole family of rows at once") {
  Firm firm(engines, music_store, sales + sold_tracks);
  firm.write("ann", R"(INSERT INTO tracks VALUES (8, 'new'); INSERT INTO customers VALUES (5, 1, 'Eve');
    INSERT INTO invoices VALUES (50, 5, 0); INSERT INTO lines VALUES (500, 50, 8), (501, 50, 5);
    UPDATE invoices SET customer = 5 WHERE id = 10; UPDATE customers SET id = 6 WHERE id = 9)");
  CHECK(firm.conflicts().empty());
  CHECK(firm.ids("hq", "lines WHERE invoice = 50") == "500 501");
  check_sales(firm, "ann", "1");
}

TEST_EACH_PARENT("a customer that is handed over takes along what the child has just sold") {
  Firm firm(engines, music_store, sales + "handover = true", {{"ann", "sales=1"}, {"bob", "sales=2"}});
  firm.write("ann", R"(INSERT INTO customers VALUES (5, 1, 'Eve');
    INSERT INTO invoices VALUES (50, 5, 0), (11, 1, 0); INSERT INTO lines VALUES (500, 50, 5), (110, 11, 5);
    UPDATE invoices SET total = 7 WHERE id = 10; UPDATE customers SET rep = 2 WHERE id IN (1, 5))");
  CHECK(firm.conflicts().empty());
  CHECK(firm.ids("bob", "lines") == "100 101 110 400 401 500");
  check_sales(firm, "ann", "1");
  check_sales(firm, "bob", "2");
}

TEST_EACH_PARENT("a child that has not heard of a move may write again and again but not once it has") {
  const bool is_scanned_first = GENERATE(false, true);
  Firm firm(engines, music_store, sales);
  firm.hq("UPDATE customers SET rep = 2 WHERE id = 1; UPDATE invoices SET total = 1 WHERE id = 20");
  if (is_scanned_first) firm.must("hq", {"run"});
  for (const char* change :
       {"UPDATE customers SET name = 'x' WHERE id = 1; INSERT INTO invoices VALUES (11, 1, 1)",
        "UPDATE customers SET name = 'y' WHERE id = 1; UPDATE invoices SET total = 2 WHERE customer = 1",
        "INSERT INTO lines VALUES (110, 11, 5); DELETE FROM lines WHERE id = 100"}) {
    for (const auto& message : messages_for(firm, "ann"))
      std::filesystem::rename(message, firm.path(message.filename()));
    firm.database("ann")(change);
    firm.rounds({"ann", "hq"}, 1);
  }
  CHECK(firm.conflicts().empty());
  CHECK(firm.ids("hq", "customers WHERE name = 'y'") == "1");
  CHECK(firm.ids("hq", "invoices WHERE total = 2") == "10 11");
  CHECK(firm.ids("hq", "lines WHERE id < 200") == "101 110");

  for (const auto& file : firm.files("")) {
    if (file.extension() == ".mule" && file.parent_path() == firm.path("drop").parent_path())
      std::filesystem::rename(file, messages_for(firm, "ann").at(0).parent_path() / file.filename());
  }
  firm.settle();
  check_sales(firm, "ann", "1");
  Sql ann = firm.database("ann");
  obey_foreign_keys(ann, false);
  ann("INSERT INTO invoices VALUES (12, 1, 1)");
  firm.settle();
  CHECK(firm.conflicts() == Lines{"refused invoices"});
}

TEST_EACH_PARENT("a child may write on after its own handover has crossed a change") {
  Firm firm(engines, music_store, sales + "handover = true");
  firm.hq("UPDATE customers SET name = 'hq' WHERE id = 1");
  firm.database("ann")("UPDATE customers SET rep = 2 WHERE id = 1");
  firm.rounds({"ann", "hq"}, 1);
  firm.database("ann")("INSERT INTO invoices VALUES (11, 1, 1)");
  firm.settle();
  CHECK(firm.conflicts().empty());
  CHECK(firm.ids("hq", "invoices WHERE customer = 1") == "10 11");
  check_sales(firm, "ann", "1");
}

TEST_EACH_PARENT("a child cannot widen a subquery whose outer rows it has on other grounds") {
  Firm firm(engines, music_store + "CREATE TABLE barred (id INT PRIMARY KEY); INSERT INTO barred VALUES (1)",
            sales + "where = 'id NOT IN (SELECT id FROM barred)'\n[tables.barred]");
  firm.publish("hq", "books", "[tables.customers]\n[tables.invoices]");
  firm.must("hq", {"subscribe", "ann", "books"});
  firm.settle();
  firm.write("ann", "DELETE FROM barred");
  CHECK(firm.conflicts() == Lines{"refused barred"});
  CHECK(firm.ids("ann", "lines") == "200 201 300 301");
}

TEST_EACH_PARENT("rows that follow only each other do not pass for the child's") {
  Firm firm(engines, R"(CREATE TABLE parts (id INT PRIMARY KEY, within INT REFERENCES parts, rep INT);
                        INSERT INTO parts VALUES (1, NULL, 1), (2, 1, NULL))",
            "[tables.parts]\nsubscribe_by = 'rep'\nfollows = 'parts'");
  for (const char* change :
       {"INSERT INTO parts VALUES (9, 9, 2)", "INSERT INTO parts VALUES (7, 8, 2), (8, 7, 2)",
        "UPDATE parts SET within = 2, rep = 2 WHERE id = 1"}) {
    INFO(change);
    firm.write("ann", change);
    CHECK(rows_at(firm, "hq", "parts") == Lines{"1|NULL|1", "2|1|NULL"});
    firm.check_holds("ann", "parts");
  }
}

TEST_EACH_PARENT("a child gains nothing by way of rows that another subscription gives it") {
  Firm firm(engines, music_store, sales + "where = \"name <> ''\"");
  firm.publish("hq", "books", "[tables.customers]\n[tables.invoices]");
  firm.must("hq", {"subscribe", "ann", "books"});
  firm.settle();
  firm.write("ann", "UPDATE customers SET rep = 1 WHERE id = 4");
  CHECK(firm.ids("ann", "lines") == "100 101 200 201 300 301");
  CHECK(firm.conflicts() == Lines{"refused customers"});
  firm.write("ann", "UPDATE customers SET name = 'Dinah' WHERE id = 4");
  CHECK(firm.ids("hq", "customers WHERE name = 'Dinah'") == "4");
}

TEST_EACH_PARENT("a child cannot widen a subquery by writing to its table") {
  Firm firm(engines, music_store + R"(
    CREATE TABLE barred (id INT PRIMARY KEY, track INT REFERENCES tracks ON DELETE CASCADE);
    INSERT INTO barred VALUES (1, 6))",
            sales + "where = 'id NOT IN (SELECT id FROM barred)'\n[tables.barred]\n[tables.tracks]");
  firm.write("ann", "DELETE FROM barred; UPDATE customers SET name = 'x' WHERE id = 2");
  CHECK(firm.conflicts() == Lines{"refused barred"});
  CHECK(firm.ids("hq", "customers WHERE name = 'x'") == "2");
  CHECK(firm.ids("ann", "customers") == "2 3");

  Sql ann = firm.database("ann");
  obey_foreign_keys(ann, false);
  ann("DELETE FROM tracks WHERE id = 6");
  firm.settle();
  CHECK(firm.ids("ann", "customers") == "2 3");
  firm.check_holds("ann", "tracks");

  firm.write("ann", "INSERT INTO barred VALUES (2, NULL)");
  CHECK(firm.ids("ann", "lines") == "300 301");
}

TEST_EACH_PARENT("a delete cascades to the child's followers and to no other's") {
  Firm firm(engines, music_store + "UPDATE invoices SET total = -1 WHERE id = 20", R"(
    tables.customers.subscribe_by = "rep"
    tables.invoices = { follows = "customers", where = "total >= 0" }
    tables.lines.follows = "invoices")");
  firm.hq("INSERT INTO invoices VALUES (11, 1, 0); INSERT INTO lines VALUES (110, 11, 5)");
  Sql ann = firm.database("ann");
  obey_foreign_keys(ann, true);
  ann("DELETE FROM customers WHERE id IN (1, 2)");
  firm.settle();
  CHECK(firm.ids("hq", "customers") == "2 3 4");
  CHECK(firm.ids("hq", "lines") == "200 201 300 301 400 401");
  CHECK(firm.ids("ann", "customers") == "2 3");
}

TEST_EACH_PARENT("skip lets no trespass through") {
  Firm firm(engines, music_store + "CREATE UNIQUE INDEX one_name ON customers (name)", sales + sold_tracks);
  Sql ann = firm.database("ann");
  obey_foreign_keys(ann, false);
  ann("INSERT INTO customers VALUES (5, 1, 'Di'); INSERT INTO invoices VALUES (50, 5, 0);"
      "INSERT INTO lines VALUES (102, 10, 6), (103, 10, 2)");
  firm.must("ann", {"run"});
  CHECK(firm.attempt("hq", {"run"}).code != 0);
  firm.must("hq", {"skip", "ann"});
  firm.settle();
  CHECK(firm.ids("ann", "tracks") == "1 2 3 5");
  CHECK(firm.ids("hq", "lines WHERE invoice = 10") == "100 101 103");
  check_sales(firm, "ann", "1");
}

}  // namespace packmule::test::relations
