#include "tests/relations/firm.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/text.hpp"

namespace packmule::test::relations {

const std::string music_store = R"(
  CREATE TABLE tracks (id INT PRIMARY KEY, title TEXT);
  CREATE TABLE customers (id INT PRIMARY KEY, rep INT, name TEXT);
  CREATE TABLE invoices (id INT PRIMARY KEY, customer INT REFERENCES customers ON DELETE CASCADE, total INT);
  CREATE TABLE lines (id INT PRIMARY KEY, invoice INT REFERENCES invoices ON DELETE CASCADE,
                      track INT REFERENCES tracks);
  INSERT INTO tracks VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'hit'), (6, 'unsold');
  INSERT INTO customers VALUES (1, 1, 'Ada'), (2, 1, 'Ben'), (3, 1, 'Cy'), (4, 2, 'Di');
  INSERT INTO invoices SELECT id * 10, id, 0 FROM customers;
  INSERT INTO lines SELECT id * 10, id, customer FROM invoices;
  INSERT INTO lines SELECT id * 10 + 1, id, 5 FROM invoices;
  INSERT INTO invoices VALUES (90, NULL, 0);)";

const std::string sales = R"(
[tables.invoices]
follows = "customers"
[tables.lines]
follows = "invoices"
[tables.customers]
subscribe_by = "rep"
)";

const std::string sold_tracks = "[tables.tracks]\nfollows = 'lines'\n";

Firm::Firm(Engines engines, const std::string& sql, const std::string& toml,
           const std::vector<std::pair<std::string, std::string>>& children)
    : Office(engines) {
  init("hq", sql);
  publish("hq", "sales", toml);
  for (const auto& [child, subscription] : children) grow("hq", child, subscription);
}

void Firm::grow(const std::string& parent, const std::string& child, const std::string& subscription) {
  add_child(parent, child, subscription);
  rounds({parent, child, parent}, 1);
  sites.insert(sites.begin(), child);
}

void Firm::write(const std::string& site, const std::string& sql) const {
  database(site)(sql);
  if (site != "hq") must(site, {"run"});
  must("hq", {"run"});
  settle(1);
}

Outcome Firm::try_publish(const std::string& toml, const Words& flags) const {
  save(path("sales.toml"), toml);
  Words words = {"publish", "sales.toml"};
  words.insert(words.end(), flags.begin(), flags.end());
  return attempt("hq", words);
}

std::string Firm::ids(const std::string& site, const std::string& table) const {
  return join(database(site).rows("SELECT id FROM " + table + " ORDER BY id"), " ");
}

void Firm::check_holds(const std::string& child, const std::string& table, const std::string& where) const {
  INFO(child << ": " << table);
  CHECK(rows_at(*this, child, table) == rows_at(*this, "hq", table + " WHERE " + where));
}

Lines Firm::mail(const std::string& child) const {
  Lines changes;
  for (const auto& file : messages_for(*this, child)) {
    const auto message = nlohmann::json::parse(must(child, {"inspect", file, "--json"}).out);
    REQUIRE(message.at("all_changes_shown") == true);
    for (const auto& change : message.at("changes")) {
      changes.push_back(fmt::format("{} {} {}", change.at("action").get<std::string>(),
                                    change.at("table").get<std::string>(), change.at("new").at("id").dump()));
    }
  }
  std::ranges::sort(changes);
  return changes;
}

Lines Firm::conflicts(const std::string& site) const {
  Lines entries;
  for (const auto& entry : nlohmann::json::parse(must(site, {"conflicts", "--json"}).out))
    entries.push_back(entry.at("kind").get<std::string>() + " " + entry.at("table").get<std::string>());
  std::ranges::sort(entries);
  return entries;
}

void check_sales(const Firm& firm, const std::string& child, const std::string& reps) {
  const auto customers = "rep IN (" + reps + ")";
  const auto invoices = "customer IN (SELECT id FROM customers WHERE " + customers + ")";
  firm.check_holds(child, "customers", customers);
  firm.check_holds(child, "invoices", invoices);
  firm.check_holds(child, "lines", "invoice IN (SELECT id FROM invoices WHERE " + invoices + ")");
}

}  // namespace packmule::test::relations
