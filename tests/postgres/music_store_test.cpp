// A shop after the Chinook sample, with PostgreSQL at head office and SQLite in the field.
#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

constexpr const char* store = R"(
  CREATE TABLE employee (employee_id serial PRIMARY KEY, name varchar(20) NOT NULL,
                         reports_to int REFERENCES employee, hire_date timestamp);
  CREATE TABLE track (track_id serial PRIMARY KEY, name varchar(200) NOT NULL, unit_price numeric(10,2) NOT NULL);
  CREATE TABLE invoice (invoice_id serial PRIMARY KEY, rep_id int REFERENCES employee,
                        invoice_date timestamp NOT NULL, total numeric(10,2) NOT NULL);
  CREATE TABLE invoice_line (invoice_id int REFERENCES invoice, track_id int REFERENCES track,
                             unit_price numeric(10,2) NOT NULL, PRIMARY KEY (invoice_id, track_id));
  INSERT INTO employee (name, reports_to, hire_date) VALUES ('Adams', NULL, '2002/8/14'), ('Gonçalves', 1, '2002/5/1');
  INSERT INTO track (name, unit_price) SELECT 'Só nº ' || n, 0.99 + n % 2 FROM generate_series(1, 300) n;
  INSERT INTO invoice (rep_id, invoice_date, total) SELECT 2, date '2021-01-01' + n, 0 FROM generate_series(1, 50) n;
  INSERT INTO invoice_line SELECT track_id % 50 + 1, track_id, unit_price FROM track;
  UPDATE invoice SET total = (SELECT sum(unit_price) FROM invoice_line WHERE invoice_id = invoice.invoice_id))";

void sell(Sql& site, const std::string& when) {
  const auto id = site.text("INSERT INTO invoice (rep_id, invoice_date, total) VALUES (2, " + when +
                            ", 0) RETURNING invoice_id");
  site(
      fmt::format(R"(INSERT INTO invoice_line SELECT {0}, track_id, unit_price FROM track WHERE track_id <= 7;
      UPDATE invoice SET total = (SELECT sum(unit_price) FROM invoice_line WHERE invoice_id = {0}) WHERE invoice_id = {0})",
                  id));
}

}  // namespace

TEST_CASE("a music store with widened keys and a SQLite child that sells too has no false conflict",
          "[postgres]") {
  Fleet fleet(to_sqlite, store, {"--all", "--widen-keys"});
  for (int day = 0; day < 3; ++day) {
    sell(fleet.hq, "now()");
    sell(fleet.north, "strftime('%Y-%m-%dT%H:%M:%f', 'now')");
    fleet.north(
        R"(UPDATE invoice SET total = total + 0.1 + 0.2, invoice_date = datetime(invoice_date, '+1 day') WHERE invoice_id <= 50;
                   UPDATE track SET unit_price = unit_price + 0.1)");
    fleet.hq("UPDATE invoice SET rep_id = 3 - rep_id; UPDATE track SET name = name || '!'");
    fleet.rounds(fleet.sites, 1);
  }
  const auto in_cents = [](const std::string& table, const std::string& others, const std::string& money) {
    return fmt::format("(SELECT {1}, CAST(round({2} * 100) AS int) FROM {0} WHERE {2} = round({2}, 2)) AS s",
                       table, others, money);
  };
  check_level(fleet, {"employee", in_cents("track", "track_id, name", "unit_price"),
                      in_cents("invoice", "invoice_id, rep_id, invoice_date", "total"),
                      in_cents("invoice_line", "invoice_id, track_id", "unit_price")});
  CHECK(rows_at(fleet, "hq", "invoice").size() == 56);
  CHECK(rows_at(fleet, "hq", "track WHERE track_id = 2") == Lines{"2|'Só nº 2!!!'|1.29"});
}

}  // namespace packmule::test::postgres
