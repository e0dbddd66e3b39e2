#include "benchmarks/postgres_orders.hpp"

#include <fmt/core.h>

#include "model/text.hpp"

namespace packmule::bench {
namespace {

constexpr const char* server_schema = R"(CREATE TABLE orders(
  id bigint PRIMARY KEY, region text NOT NULL, customer integer NOT NULL, status text NOT NULL,
  qty integer NOT NULL, price double precision NOT NULL, created bigint NOT NULL, note text NOT NULL))";

/// One UPDATE for each edit, with no round trip between them.
constexpr const char* update_each = R"(DO $$ DECLARE edit record; BEGIN
  FOR edit IN SELECT * FROM (VALUES {}) AS edits(id, sets_status, status, qty, price) LOOP
    IF edit.sets_status THEN UPDATE orders SET status = edit.status WHERE id = edit.id;
    ELSE UPDATE orders SET qty = edit.qty, price = edit.price WHERE id = edit.id;
    END IF;
  END LOOP;
END $$)";

constexpr size_t edits_in_transaction = 1000;

std::string values_of(const Edit& edit) {
  const auto& [id, region, customer, status, qty, price, created, note] = edit.order;
  if (edit.kind != Edit::Kind::insert)
    return fmt::format("({}, {}, '{}', {}, {})", id, edit.kind == Edit::Kind::set_status, status, qty, price);
  return fmt::format("({}, '{}', {}, '{}', {}, {}, {}, '{}')", id, region, customer, status, qty, price,
                     created, note);
}

std::string statement_for(std::span<const Edit> edits) {
  test::Lines rows;
  for (const Edit& edit : edits) rows.push_back(values_of(edit));
  if (edits.front().kind == Edit::Kind::insert) return "INSERT INTO orders VALUES " + join(rows, ", ");
  return fmt::format(update_each, join(rows, ", "));
}

}  // namespace

void create_postgres_orders(Sql database, int64_t rows) {
  database("SET synchronous_commit = off");
  database(server_schema);
  make_in_postgres(database, draw_edits(inserts, rows, 0));
  database("CREATE INDEX orders_by_customer ON orders(customer)");
}

void make_in_postgres(Sql& database, std::span<const Edit> edits) {
  for (size_t first = 0; first < edits.size(); first += edits_in_transaction)
    database(statement_for(edits.subspan(first, std::min(edits_in_transaction, edits.size() - first))));
}

}  // namespace packmule::bench
