#include "tests/simulator/business.hpp"

namespace packmule::test {
namespace {

// Nobody subscribes to owner 9. Columns a and b hold marked values; z goes back and forth among three.
constexpr auto schema = R"(
  CREATE TABLE item (id INTEGER PRIMARY KEY, owner INT, state INT DEFAULT 0, a, b, z DEFAULT 0, stamp DEFAULT 0,
                     u UNIQUE, secret DEFAULT 'secret');
  CREATE TABLE line (id TEXT PRIMARY KEY, owner INT, item REFERENCES item ON DELETE CASCADE) WITHOUT ROWID;
  CREATE TABLE account (id INT PRIMARY KEY, balance INT, note);
  CREATE TABLE event (id INTEGER PRIMARY KEY, mark);
  INSERT INTO account VALUES (0, 0, 0), (1, 0, 0), (2, 0, 0);
  INSERT INTO item (id, owner) VALUES (100, 9), (101, 9);
  PRAGMA foreign_keys = ON;)";

/// It counts the effects: an event that was applied twice shows here, even where the rows are equal.
constexpr auto audit = R"(
  CREATE TABLE audit (mark);
  CREATE TRIGGER audit AFTER INSERT ON event BEGIN INSERT INTO audit VALUES (NEW.mark); END;)";

struct Branch {
  std::string name;
  size_t parent;
  std::set<int> owners;
};

const std::vector<std::vector<Branch>> trees = {
    {{"c", 0, {0}}},
    {{"c", 0, {0}}, {"d", 0, {0, 1}}},
    {{"c", 0, {0}}, {"d", 0, {1}}},
    {{"m", 0, {0, 1}}, {"c", 1, {0}}},
    {{"m", 0, {0, 1}}, {"c", 1, {0}}, {"d", 1, {0, 1}}, {"e", 0, {1, 2}}},
};

std::set<int> marks_at(Member& at) {
  std::set<int> marks;
  for (const auto& mark : at.sql.rows("SELECT a FROM item WHERE a UNION SELECT b FROM item WHERE b"))
    marks.insert(std::stoi(mark));
  return marks;
}

}  // namespace

Business::Habits Business::draw_habits(Dice& dice) {
  if (dice.chance(0.25)) return {.focus = "z"};
  if (dice.chance(0.25)) return {.keys = 3, .focus = "u"};
  return {dice.pick<int>({1, 1, 2, 3, 6}),
          dice.chance(0.5),
          dice.chance(0.5),
          dice.chance(0.3),
          dice.chance(0.3),
          dice.chance(0.2)};
}

Business::Business(Fleet& fleet, const Habits& habits) : fleet_(fleet), dice_(fleet.dice), habits_(habits) {
  filters_on_state = dice_.chance(0.5);
  Member& root = fleet.add_root(schema);
  for (int id = 0; id < habits.keys; ++id) {
    root.sql(fmt::format("INSERT INTO item (id, owner, u) VALUES ({0}, {1}, {0})", id, id % 2));
  }
  fleet.publish(root, draw_publication(true));
  grow_tree();
  for (Member& member : fleet.members) member.sql(audit);
}

Publication Business::draw_publication(bool at_root) {
  const Rule rule = dice_.pick<Rule>(
      {{}, {}, {Resolve::child}, {Resolve::max}, {Resolve::min}, {Resolve::newest, "stamp"}});
  PublishedTable item{.name = "item",
                      .criteria = {filters_on_state ? "state = 0" : "", "owner"},
                      .columns = {"id", "owner", "state", "a", "b", "z", "stamp", "u"},
                      .terms = {.handover = dice_.chance(0.5), .application_keys = true},
                      .rules = {{dice_.pick<std::string>({"", "a", "z"}), rule}}};
  PublishedTable account{.name = "account"};
  if (at_root) account.rules = {{"balance", {Resolve::add}}};  // A middle site inherits it.
  return {"all", {item, {.name = "line", .criteria = {.subscribe_by = "owner"}}, account, {.name = "event"}}};
}

void Business::grow_tree() {
  for (const Branch& branch : dice_.pick(trees)) {
    Member& parent = fleet_.members[branch.parent];
    if (parent.parent != nullptr && &parent == &fleet_.members.back())
      fleet_.publish(parent, draw_publication(false));
    const LinkSettings settings{.max_message_size = dice_.pick<uint64_t>({400, 1000, 100'000}),
                                .keep = Duration(0),
                                .on_error = dice_.pick<OnError>({OnError::hold, OnError::skip})};
    Member& child = fleet_.add_child(parent, branch.name, branch.owners, settings);
    fleet_.pass(parent);
    fleet_.pass(child);
  }
}

int Business::mark() { return ++last_mark_; }

int Business::owner_for(const Member& at) {
  const bool is_free = at.parent == nullptr || habits_.trespasses;
  return is_free ? dice_.below(3) : dice_.pick(std::vector(at.owners.begin(), at.owners.end()));
}

void Business::change_items(Member& at, const std::string& statement) {
  const auto before = marks_at(at);
  at.sql.attempt(statement);
  const auto after = marks_at(at);
  std::ranges::set_difference(after, before, std::inserter(written, written.end()));
  std::ranges::set_difference(before, after, std::inserter(superseded, superseded.end()));
}

int Business::edit(Member& at, int item, const std::string& column) {
  const int value = mark();
  change_items(at, fmt::format("UPDATE item SET {} = {} WHERE id = {}", column, value, item));
  return value;
}

void Business::write_item(Member& at) {
  const int id = habits_.trespasses && at.parent != nullptr && dice_.chance(0.1)
                     ? first_hidden_item
                     : dice_.below(static_cast<size_t>(habits_.keys));
  const auto set = [&](const std::string& what) {
    return fmt::format("UPDATE OR REPLACE item SET {} WHERE id = {}", what, id);
  };
  std::vector<std::string> choices = {
      set(fmt::format("a = {}", mark())), set(fmt::format("b = {0}, stamp = {0}", mark())),
      set(fmt::format("z = {}", dice_.below(3))), set(fmt::format("z = {}", dice_.below(3)))};
  if (habits_.moves) {
    choices.push_back(set(fmt::format("owner = {}", dice_.below(3))));
    choices.push_back(set(fmt::format("state = {}", dice_.below(2))));
  }
  if (habits_.collides) choices.insert(choices.end(), 3, set(fmt::format("u = {}", dice_.below(4))));
  if (habits_.deletes) choices.push_back(fmt::format("DELETE FROM item WHERE id = {}", id));
  if (habits_.deletes || habits_.moves || habits_.collides || habits_.trespasses) {
    const int owner = owner_for(at);
    const int value = mark();
    const auto unique = habits_.collides ? std::to_string(dice_.below(4)) : "NULL";
    const auto verb = dice_.pick<std::string>({"INSERT", "INSERT", "REPLACE"});
    choices.insert(choices.end(), 2,
                   fmt::format("{} INTO item (id, owner, a, u) VALUES ({}, {}, {}, {})", verb, id, owner,
                               value, unique));
  }
  change_items(at, dice_.pick(choices));
}

void Business::write_line(Member& at) {
  const int line = dice_.below(4);
  const int owner = owner_for(at);
  const int item = dice_.below(static_cast<size_t>(habits_.keys));
  at.sql.attempt(dice_.chance(0.7)
                     ? fmt::format("REPLACE INTO line SELECT 'line {}', {}, id FROM item WHERE id = {}", line,
                                   owner, item)
                     : fmt::format("DELETE FROM line WHERE id = 'line {}'", line));
}

void Business::transfer(Member& at) {
  const int amount = dice_.below(1'000'000);
  const auto from = static_cast<size_t>(dice_.below(accounts));
  const auto to = static_cast<size_t>(dice_.below(accounts));
  at.sql(
      fmt::format("BEGIN; UPDATE account SET balance = balance - {0}, note = {0} WHERE id = {1}; "
                  "UPDATE account SET balance = balance + {0} WHERE id = {2}; COMMIT",
                  amount, from, to));
  balances.at(from) -= amount;
  balances.at(to) += amount;
}

void Business::write(Member& at) {
  if (!habits_.focus.empty()) {
    const int value = dice_.below(habits_.focus == "z" ? 2 : 5);
    return change_items(at, fmt::format("UPDATE item SET {} = {} WHERE id = {}", habits_.focus, value,
                                        dice_.below(static_cast<size_t>(habits_.keys))));
  }
  const int kind = dice_.below(10);
  if (kind == 0) {
    at.sql(fmt::format("INSERT INTO event (mark) VALUES ({})", ++events));
  } else if (kind <= 2) {
    transfer(at);
  } else if (kind <= 4 && habits_.refers) {
    write_line(at);
  } else if (kind == 5 && at.parent == nullptr) {
    at.sql(
        fmt::format("UPDATE item SET secret = {0}, z = iif(id >= {1}, {0}, z)", mark(), first_hidden_item));
  } else {
    write_item(at);
  }
}

}  // namespace packmule::test
