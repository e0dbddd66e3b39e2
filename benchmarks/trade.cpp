#include "benchmarks/trade.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "tests/support/dialect.hpp"

namespace packmule::bench {
namespace {

// Each table has `rep`, so that both ways of splitting send the same bytes.
constexpr auto trade_schema = R"(
  CREATE TABLE customers (id INTEGER PRIMARY KEY, rep INT, amount INT, note TEXT);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer BIGINT REFERENCES customers, rep INT, amount INT, note TEXT);
  CREATE TABLE lines (id INTEGER PRIMARY KEY, "order" BIGINT REFERENCES orders, rep INT, amount INT, note TEXT);
  CREATE TABLE parcels (id INTEGER PRIMARY KEY, line BIGINT REFERENCES lines, rep INT, amount INT, note TEXT);
  CREATE INDEX orders_by_customer ON orders (customer);
  CREATE INDEX lines_by_order ON lines ("order");
  CREATE INDEX parcels_by_line ON parcels (line);)";

struct Level {
  const char* table;
  const char* joins;  ///< From `t`, one of its rows, up to that row's customer `c`.
};

constexpr std::array levels = {
    Level{"customers", "JOIN customers c ON c.id = t.id"},
    Level{"orders", "JOIN customers c ON c.id = t.customer"},
    Level{"lines", R"(JOIN orders o ON o.id = t."order" JOIN customers c ON c.id = o.customer)"},
    Level{
        "parcels",
        R"(JOIN lines l ON l.id = t.line JOIN orders o ON o.id = l."order" JOIN customers c ON c.id = o.customer)"}};

std::string definition(Split split) {
  std::string toml;
  for (size_t i = 0; i < levels.size(); ++i) {
    toml +=
        fmt::format("[tables.{}]\n{}\n", levels[i].table,
                    i == 0 || split == Split::by_column ? "subscribe_by = 'rep'"
                                                        : fmt::format("follows = '{}'", levels[i - 1].table));
  }
  return toml;
}

/// A WITH clause whose `numbers` has each `n` from `first`, up to but not including `end`.
std::string numbers(int64_t first, int64_t end) {
  return fmt::format(
      "WITH RECURSIVE numbers (n) AS (SELECT CAST({} AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n "
      "+ 1 < {})",
      first, end);
}

}  // namespace

Trade::Trade(const Servers* servers, Split split, int64_t orders)
    : servers_(servers), customers_(std::max<int64_t>(2, orders / orders_of_customer)) {
  if (servers != nullptr) {
    place(parent, source_.emplace(servers->source, parent).url());
    place(child, copy_.emplace(servers->target, child).url());
  } else {
    for (const char* site : {parent, child}) open_tuned(path(address(site)));
  }
  write(test::schema_for(engine(parent), trade_schema));
  write(numbers(0, customers_) + " INSERT INTO customers SELECT n, n % 2, 0, 'customer ' || n FROM numbers");
  add_orders(orders);
  if (source_) source_->vacuum();
  must(parent, {"init", parent, address(parent)});
  publish(parent, "sales", definition(split));
  add_child(parent, child, "sales=0");
  settle();
  if (!copy_) return;
  copy_->vacuum();
  settle();
}

void Trade::write(const std::string& statements) const {
  database(parent)("BEGIN; " + statements + "; COMMIT");
}

Pass Trade::time_sending() const {
  if (servers_ != nullptr) servers_->checkpoint();
  return time_pass(parent);
}

// Customers take turns, so one's orders lie all over the table.
void Trade::add_orders(int64_t count) {
  write(fmt::format(R"(
    {0} INSERT INTO orders SELECT n, n % {1}, n % {1} % 2, n * 7919 % 10007, 'order ' || n FROM numbers;
    INSERT INTO lines SELECT id, id, rep, amount / 2, 'line ' || id FROM orders WHERE id >= {2};
    INSERT INTO parcels SELECT id, id, rep, amount / 3, 'parcel ' || id FROM orders WHERE id >= {2})",
                    numbers(orders_, orders_ + count), customers_, orders_));
  orders_ += count;
}

void Trade::edit_orders(int64_t count) const {
  write(fmt::format(R"(
    UPDATE orders SET amount = amount + 1 WHERE id * 7919 % {0} < {1};
    UPDATE lines SET amount = amount + 1 WHERE id * 104729 % {0} < {1};
    UPDATE parcels SET amount = amount + 1 WHERE id * 1299709 % {0} < {1})",
                    orders_, count));
}

Words Trade::rows_waiting() const {
  Words rows;
  for (const auto& message : files()) {
    const auto facts = nlohmann::json::parse(must(parent, {"inspect", "--json", message}).out);
    if (facts.at("all_changes_shown") != true) throw std::runtime_error("a message cannot be read by itself");
    for (const auto& change : facts.at("changes"))
      rows.push_back(change.at("table").get<std::string>() + " " + change.at("new").at("id").dump());
  }
  std::ranges::sort(rows);
  return rows;
}

Words Trade::rows_of_customer(int64_t customer) const {
  Words rows;
  for (const auto& [table, joins] : levels) {
    for (const auto& id : database(parent).rows(
             fmt::format("SELECT t.id FROM {} t {} WHERE c.id = {}", table, joins, customer)))
      rows.push_back(fmt::format("{} {}", table, id));
  }
  std::ranges::sort(rows);
  return rows;
}

void Trade::require_level() const {
  for (const auto& [table, joins] : levels) {
    const auto summary = fmt::format(
        "SELECT count(*), sum(t.id), sum((t.id % 1009 + 1) * (t.amount + t.rep + length(t.note))) FROM {} t",
        table);
    if (database(child).rows(summary) !=
        database(parent).rows(fmt::format("{} {} WHERE c.rep = 0", summary, joins)))
      throw std::runtime_error(fmt::format("the child's {} are not its rep's", table));
  }
}

}  // namespace packmule::bench
