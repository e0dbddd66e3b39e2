#include "tests/recovery/shop.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>

namespace packmule::test::recovery {

Shop::Shop(Engines engines, const std::string& sql, const std::string& toml) : Office(engines) {
  init("hq", sql);
  publish("hq", "all", toml);
}

void Shop::invite(const std::string& parent, const std::string& child, const std::string& subscription,
                  Words invitation, const Words& joining) {
  invitation.insert(invitation.end(), {"--via", "drop"});
  add_child(parent, child, subscription, invitation, joining);
  sites.insert(sites.begin(), child);
}

void Shop::load_north(const Words& invitation, const Words& joining) {
  invite("hq", "north", "all", invitation, joining);
  rounds({"hq", "north"}, 2);
}

void Shop::add_note(const std::string& site, int id) const {
  write(site, fmt::format("INSERT INTO notes VALUES ({}, '{}')", id, site));
}

void Shop::add_stock(const std::string& site, int id, int amount) const {
  write(site, fmt::format("UPDATE stock SET quantity = quantity + {} WHERE id = {}", amount, id));
}

void Shop::drift(const std::string& site, const std::string& sql) const {
  Sql connection = database(site);
  if (engine(site) == Engine::sqlite)
    sqlite3_db_config(connection.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  connection(sql);
  if (engine(site) == Engine::postgres)
    connection(
        "SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM pg_replication_slots "
        "WHERE database = current_database()");
}

uintmax_t Shop::pass(const std::string& site) const {
  const auto before = files();
  must(site, {"run"});
  uintmax_t sent = 0;
  for (const auto& file : files()) sent += std::ranges::binary_search(before, file) ? 0 : file_size(file);
  return sent;
}

uintmax_t Shop::settle(int rounds) const {
  uintmax_t sent = 0;
  for (int round = 0; round < rounds; ++round) {
    for (const auto& site : sites) sent += pass(site);
  }
  return sent;
}

void Shop::recover() const {
  settle(8);
  for (const auto& site : sites) {
    const auto status = must(site, {"status", "--json"}).out;
    INFO(status);
    for (int link = 0; link == 0 || json_at(status, fmt::format("$.links[{}]", link)) != "missing"; ++link)
      CHECK(json_at(status, fmt::format("$.links[{}].state", link)) == "'ok'");
  }
  settle(1);  // The last receipts.
  CHECK(settle(1) == 0);
}

void Shop::check_all(const std::string& query, const Lines& expected) const {
  for (const auto& site : sites) {
    INFO(site << ": " << query);
    CHECK(database(site).rows(query) == expected);
  }
}

std::string many_lines(int count) {
  return "CREATE TABLE lines (id int PRIMARY KEY, body text);" + with_series(1, count) + R"(
      INSERT INTO lines SELECT id, (x * 48271 % 2147483647) || ' ' || (x * x % 1000000007) || ' ' || (x * x % 998244353)
      FROM (SELECT n AS id, CAST(n AS bigint) * n * 69621 % 2147483647 AS x FROM series) AS drawn)";
}

uintmax_t bytes_of_lines(const Office& office, const std::string& site) {
  return static_cast<uintmax_t>(office.database(site).number("SELECT sum(4 + length(body)) FROM lines"));
}

}  // namespace packmule::test::recovery
