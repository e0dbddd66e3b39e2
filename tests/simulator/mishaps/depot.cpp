#include "tests/simulator/mishaps/depot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tests/simulator/trees.hpp"

namespace packmule::test::mishaps {
namespace {

constexpr int owners = 3;
// Idle rows lie between the keys of the others.
constexpr RowKey key_step = 10;
// Each owner's first item is never deleted, and only these have parts.
constexpr RowKey first_mortal_key = owners * key_step;

void create_tables(Member& at) {
  at.sql(creation(at.sql.engine(), "item", {"id", "owner", "a", "b", "spare", "n"}) +
         creation(at.sql.engine(), "part", {"id", "item", "a", "n"}));
}

}  // namespace

std::string creation(Engine engine, const std::string& table, const Lines& columns) {
  return fmt::format("CREATE TABLE {} ({} {} PRIMARY KEY, {} BIGINT); ", table, columns[0],
                     engine == Engine::sqlite ? "INTEGER" : "BIGINT",
                     join({columns.begin() + 1, columns.end()}, " BIGINT, "));
}

Lines columns_of(Member& at, const std::string& table) {
  Lines names = at.sql.rows(at.sql.engine() == Engine::sqlite
                                ? "SELECT name FROM pragma_table_info('" + table + "')"
                                : "SELECT attname::text FROM pg_attribute WHERE attrelid = '" + table +
                                      "'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum");
  for (auto& name : names) std::erase(name, '\'');
  return names;
}

Depot::Depot(Fleet& fleet, Account& account, const Habits& habits)
    : fleet_(fleet), dice_(fleet.dice), account_(account), habits_(habits) {
  Member& root = fleet.add_root([](Engine) { return "SELECT 1"; });
  create_tables(root);
  stock(root);
  fleet.publish(root, publication(true));
  grow_tree();
  account.note_pass(root);
  share_out_rows();
  trace(fmt::format("split: {}, parts follow: {}, keep: {}s, idle rows: {}", is_split_, parts_follow_,
                    habits.keep.count(), idle_rows_));
}

Publication Depot::publication(bool at_root) const {
  PublishedTable item{.name = "item", .terms = {.application_keys = true}};
  if (at_root) item.rules = {{"n", {Resolve::add}}};
  PublishedTable part = item;
  part.name = "part";
  if (is_split_) item.criteria.subscribe_by = "owner";
  if (parts_follow_) part.follows = {{"item", "part.item = item.id"}};
  return {"all", {item, part}};
}

void Depot::stock(Member& root) {
  std::string rows = "BEGIN; ";
  for (int i = 0, count = owners + dice_.below(3); i < count; ++i) rows += new_row(root, "item", i % owners);
  for (int i = 0, count = dice_.below(3); i < count; ++i) rows += new_row(root, "part", i * key_step);
  for (int i = 0; i < idle_rows_; ++i) {
    const RowKey key = i / 5 * key_step + 1 + i % 5;
    facts_[key] = {"item", key, {i % owners}};
    rows += fmt::format("INSERT INTO item (id, owner) VALUES ({}, {}); ", key, i % owners);
  }
  account_.write(root, rows + "COMMIT");
}

void Depot::grow_tree() {
  const std::vector<Branch> three = {{"c", 0, {0}}, {"d", 0, {0, 1}}, {"e", 0, {0, 2}}};
  for (const Branch& branch : dice_.chance(0.15) ? three : draw_tree(dice_)) {
    Member& parent = fleet_.members[branch.parent];
    if (parent.parent != nullptr && &parent == &fleet_.members.back())
      fleet_.publish(parent, publication(false));
    const LinkSettings settings{.max_message_size = dice_.pick<uint64_t>({1000, 100'000}),
                                .keep = habits_.keep};
    Member& child =
        fleet_.add_child(parent, branch.name, is_split_ ? branch.owners : std::set<int>(), settings);
    if (dice_.chance(0.5)) {
      create_tables(child);
    } else {
      given_tables_.insert(child.name);
    }
    trace(fmt::format("{} is a child of {}, with {} tables and the owners {}", child.name, parent.name,
                      has_own_tables(child) ? "its own" : "given", child.owner_list()));
    fleet_.pass(parent);
    fleet_.pass(child);
    account_.look(child);
  }
}

void Depot::share_out_rows() {
  for (const RowKey row : account_.recollection(fleet_.root()).present) {
    const Member& member = fleet_.anyone();
    if (account_.recollection(member).present.contains(row)) facts_.at(row).writer = member.name;
  }
}

std::string Depot::filter(const Member& child, const std::string& table) const {
  if (!(table == "item" ? is_split_ : parts_follow_)) return {};
  const auto owned = fmt::format(" WHERE owner IN ({})", child.owner_list());
  return table == "item" ? owned : " WHERE item IN (SELECT id FROM item" + owned + ")";
}

bool Depot::was_ever_owed(const Member& child, RowKey row) const {
  const Facts& facts = facts_.at(row);
  return filter(child, facts.table).empty() ||
         std::ranges::any_of(facts_.at(facts.item).owners,
                             [&](int owner) { return child.owners.contains(owner); });
}

std::string Depot::new_row(const Member& at, const std::string& table, int64_t whose) {
  const RowKey key = std::exchange(next_key_, next_key_ + key_step);
  const bool is_item = table == "item";
  facts_[key] =
      is_item ? Facts{table, key, {static_cast<int>(whose)}, at.name} : Facts{table, whose, {}, at.name};
  written.insert(key);
  if (!is_item && account_.moved.contains(whose)) account_.moved.insert(key);
  return fmt::format("INSERT INTO {} (id, {}, a, n) VALUES ({}, {}, {}, {}); ", table,
                     is_item ? "owner" : "item", key, whose, next_mark_++, new_counter);
}

void Depot::insert(Member& at) {
  const RowKey item = dice_.below(owners) * key_step;
  if (dice_.chance(0.5) && account_.recollection(at).present.contains(item))
    return account_.write(at, new_row(at, "part", item));
  const int owner =
      at.owners.empty() ? dice_.below(owners) : dice_.pick(std::vector(at.owners.begin(), at.owners.end()));
  account_.write(at, new_row(at, "item", owner));
}

std::string Depot::move(RowKey item) {
  const int owner = dice_.below(owners);
  facts_.at(item).owners.insert(owner);
  for (const auto& [key, facts] : facts_) {
    if (facts.item == item) account_.moved.insert(key);
  }
  return fmt::format("owner = {}", owner);
}

std::string Depot::edit(Member& at, RowKey row) {
  Facts& facts = facts_.at(row);
  if (rows_move_ && at.parent == nullptr && facts.table == "item" && dice_.chance(0.3)) return move(row);
  if (dice_.chance(increments_) && facts.increments < most_increments)
    return fmt::format("n = n + {}", increment(facts.increments++));
  Lines columns = columns_of(at, facts.table);
  std::erase_if(columns, [](const auto& name) {
    return name == "id" || name == "owner" || name == "item" || name == "n";
  });
  const auto column = dice_.pick(columns);
  if (column == "c") account_.waiting.insert({row, next_mark_});
  // A migration drops this one, so it gets no marks.
  return fmt::format("{} = {}", column, column == "spare" ? dice_.below(100) : next_mark_++);
}

void Depot::write(Member& at) {
  account_.look(at);
  if (dice_.chance(inserts_)) return insert(at);
  std::vector<RowKey> rows;
  std::ranges::copy_if(account_.recollection(at).present, std::back_inserter(rows), [&](RowKey row) {
    return !spared.contains(row) && (!habits_.has_sole_writers || facts_.at(row).writer == at.name);
  });
  if (rows.empty()) return insert(at);
  const RowKey row = dice_.pick(rows);
  written.insert(row);
  const auto& table = facts_.at(row).table;
  const bool deletes = row >= first_mortal_key && dice_.chance(deletes_);
  const auto change = deletes ? "DELETE FROM " + table : "UPDATE " + table + " SET " + edit(at, row);
  account_.write(at, fmt::format("{} WHERE id = {}", change, row));
}

}  // namespace packmule::test::mishaps
