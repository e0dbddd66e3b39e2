// Filters that read other tables.
#include "tests/relations/firm.hpp"

namespace packmule::test::relations {
namespace {

std::string sales_where(const std::string& where) { return sales + "where = '''" + where + " '''\n"; }

}  // namespace

TEST_EACH_PARENT("a change to a keyless unpublished table moves the outer rows and their followers") {
  const std::string where = GENERATE("id IN (SELECT customer FROM active)",
                                     "EXISTS (SELECT 1 FROM seen WHERE seen.customer = customers.id)");
  Firm firm(engines, music_store + R"(
    CREATE TABLE active (customer INT);
    CREATE VIEW nearer AS SELECT * FROM active;
    CREATE VIEW seen AS SELECT customer FROM nearer;
    INSERT INTO active VALUES (1), (1), (4))",
            sales_where(where));
  CHECK(firm.ids("ann", "lines") == "100 101");
  firm.hq("INSERT INTO active VALUES (2)");
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann") ==
        Lines{"insert customers 2", "insert invoices 20", "insert lines 200", "insert lines 201"});
  firm.write("hq", "UPDATE active SET customer = 3 WHERE customer = 1; UPDATE customers SET name = 'x'");
  CHECK(firm.ids("ann", "lines") == "200 201 300 301");
  firm.write("hq", firm.either("hq", "DELETE FROM active", "TRUNCATE active"));
  CHECK(firm.ids("ann", "lines").empty());
  CHECK(tables_at(firm, "ann") == Lines{"'customers'", "'invoices'", "'lines'"});
  firm.settle(1);
  check_idle(firm, firm.sites);
}

TEST_EACH_PARENT("a subquery may read its own table or a published one") {
  Firm firm(engines, music_store, R"toml(
    tables.tracks.where = "id = (SELECT max(id) FROM tracks)"
    tables.invoices = {}
    tables.customers.where = "(SELECT sum(total) FROM invoices WHERE customer = customers.id) > 5")toml",
            {{"ann", "sales"}});
  firm.write("hq", "INSERT INTO tracks VALUES (7, 'new'); UPDATE invoices SET total = 9 WHERE id = 20");
  CHECK(firm.ids("ann", "tracks") == "7");
  CHECK(firm.ids("ann", "customers") == "2");
  firm.write("ann", "UPDATE invoices SET total = 1 WHERE id = 20");
  CHECK(firm.ids("ann", "customers").empty());
  CHECK(firm.ids("hq", "customers") == "1 2 3 4");
}

TEST_EACH_PARENT("an inner table is still watched as it is published and unpublished") {
  const auto filtered = sales_where("id IN (SELECT id FROM active)");
  Firm firm(engines, music_store + "CREATE TABLE active (id INT PRIMARY KEY)", filtered);
  firm.hq("INSERT INTO active VALUES (1)");
  firm.publish("hq", "sales", filtered + "[tables.active]");
  firm.write("hq", "INSERT INTO active VALUES (2)");
  CHECK(firm.ids("ann", "invoices") == "10 20");
  firm.publish("hq", "sales", filtered);
  for (const int id : {1, 2}) {
    firm.write("hq", fmt::format("DELETE FROM active WHERE id = {}", id));
    firm.check_holds("ann", "invoices", "customer IN (SELECT id FROM active)");
  }
}

TEST_EACH_PARENT("a view that is redefined counts once it is published again") {
  const auto filtered = sales_where("id IN (SELECT id FROM active)");
  Firm firm(engines, music_store + "CREATE VIEW active AS SELECT id FROM tracks WHERE id = 1", filtered);
  firm.hq("DROP VIEW active; CREATE VIEW active AS SELECT customer AS id FROM invoices WHERE id = 20");
  firm.publish("hq", "sales", filtered);
  firm.settle();
  CHECK(firm.ids("ann", "lines") == "200 201");
}

TEST_EACH_PARENT("an inner table that a trigger writes on a child's change moves the outer rows") {
  Firm firm(engines, music_store + "CREATE TABLE served (customer INT)",
            sales_where("id NOT IN (SELECT customer FROM served)"));
  after_insert(firm.hq, "invoices", "INSERT INTO served VALUES (new.customer)");
  if (engines.parent == Engine::postgres) firm.hq("ALTER TABLE invoices ENABLE ALWAYS TRIGGER inserted");
  firm.write("ann", "INSERT INTO invoices VALUES (11, 1, 5)");
  CHECK(rows_at(firm, "hq", "served") == Lines{"1"});
  CHECK(firm.ids("ann", "customers") == "2 3");
}

TEST_EACH_PARENT("a middle site filters by a table that its parent sends") {
  Firm firm(engines, music_store, sales);
  firm.publish("ann", "big",
               "tables.customers.where = 'id IN (SELECT customer FROM invoices WHERE total > 5)'");
  firm.grow("ann", "van", "big");
  firm.write("hq", "UPDATE invoices SET total = 9 WHERE id IN (20, 40)");
  firm.settle(1);
  CHECK(firm.ids("van", "customers") == "2");
}

TEST_EACH_PARENT("a filter on the clock or on chance is refused with what to do instead") {
  const std::string today = engines.parent == Engine::sqlite ? "date('now')" : "now()::text";
  const Firm firm(engines, music_store + "CREATE VIEW today AS SELECT " + today + " AS day", sales, {});
  for (const std::string& where :
       Words{"name > " + today, "random() > 0", "CURRENT_DATE IS NULL", "name IN (SELECT day FROM today)",
             "id IN (SELECT id FROM tracks ORDER BY random() LIMIT 1)"}) {
    INFO(where);
    check_outcome(firm.try_publish(sales_where(where)), 1, {"customers", "clock", "column"});
  }
}

TEST_EACH_PARENT("uninstall leaves no index or watch behind") {
  const Office office(engines);
  office.database("hq")(music_store + "CREATE TABLE active (customer INT)");
  const Lines before = schema_at(office, "hq");
  office.must("hq", {"init", "hq", office.address("hq")});
  office.publish("hq", "sales", sales_where("id IN (SELECT customer FROM active)") + sold_tracks);
  office.add_child("hq", "ann", "sales=1");
  office.rounds({"hq", "ann"}, 2);
  office.must("hq", {"retire", "ann"});
  office.must("hq", {"uninstall"});
  CHECK(schema_at(office, "hq") == before);
}

}  // namespace packmule::test::relations
