#include "tests/simulator/business.hpp"

#include "tests/simulator/statements.hpp"
#include "tests/simulator/trees.hpp"

namespace packmule::test {

std::set<int> marks_at(Member& at) {
  std::set<int> marks;
  for (const auto& mark :
       at.sql.rows("SELECT a FROM item WHERE a <> 0 UNION SELECT b FROM item WHERE b <> 0"))
    marks.insert(std::stoi(mark));
  return marks;
}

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
  Member& root = fleet.add_root([&](Engine engine) { return statements::schema(engine, fleet.is_mixed); });
  for (int id = 0; id < habits.keys; ++id) {
    root.sql(fmt::format("INSERT INTO item (id, owner, u) VALUES ({0}, {1}, {0})", id, id % 2));
  }
  fleet.publish(root, draw_publication(true));
  grow_tree();
  for (Member& member : fleet.members) member.sql(statements::audit(member.sql.engine()));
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
  for (const Branch& branch : draw_tree(dice_)) {
    Member& parent = fleet_.members[branch.parent];
    if (parent.parent != nullptr && &parent == &fleet_.members.back())
      fleet_.publish(parent, draw_publication(false));
    const LinkSettings settings{.max_message_size = dice_.pick<uint64_t>({400, 1000, 100'000}),
                                .keep = Duration(0),
                                .on_error = dice_.pick<OnError>({OnError::hold, OnError::skip}),
                                .group = fleet_.is_mixed ? dice_.pick<uint32_t>({0, 1, 3}) : 0};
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
    return fmt::format("UPDATE item SET {} WHERE id = {}", what, id);
  };
  std::vector<std::string> choices = {
      set(fmt::format("a = {}", mark())), set(fmt::format("b = {0}, stamp = {0}", mark())),
      set(fmt::format("z = {}", dice_.below(3))), set(fmt::format("z = {}", dice_.below(3)))};
  if (habits_.moves) {
    choices.push_back(set(fmt::format("owner = {}", dice_.below(3))));
    choices.push_back(set(fmt::format("state = {}", dice_.below(2))));
  }
  if (habits_.collides)
    choices.insert(choices.end(), 3, statements::take_unique(at.sql.engine(), id, dice_.below(4)));
  if (habits_.deletes) choices.push_back(fmt::format("DELETE FROM item WHERE id = {}", id));
  if (habits_.deletes || habits_.moves || habits_.collides || habits_.trespasses) {
    const int owner = owner_for(at);
    const int value = mark();
    const auto unique = habits_.collides ? std::to_string(dice_.below(4)) : "NULL";
    const bool replaces = dice_.below(3) == 2;
    choices.insert(choices.end(), 2,
                   replaces ? statements::replace_item(at.sql.engine(), id, owner, value, unique)
                            : statements::insert_item(id, owner, value, unique));
  }
  change_items(at, dice_.pick(choices));
}

void Business::write_line(Member& at) {
  const int line = dice_.below(4);
  const int owner = owner_for(at);
  const int item = dice_.below(static_cast<size_t>(habits_.keys));
  at.sql.attempt(dice_.chance(0.7) ? statements::replace_line(at.sql.engine(), line, owner, item)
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

void Business::truncate(Member& at) {
  ++fleet_.tally.truncations;
  const int kind = dice_.below(6);
  // An offer that crosses the parent's own TRUNCATE loses its new rows to the conflict log. Items may, but
  // every event must arrive.
  if (kind == 0 && (truncates_events_ == nullptr || truncates_events_ == &at)) {
    truncates_events_ = &at;
    end_long_transaction(at);  // Its lock would be in the way.
    at.sql(statements::refill_events());
  } else if (kind == 1 && at.parent == nullptr) {  // An offer has no old values, so its increments may lose.
    at.sql(statements::refill("account"));
  } else if (kind == 2 && habits_.refers) {
    at.sql.attempt(statements::refill("line", fmt::format("id <> 'line {}'", dice_.below(4))));
  } else {
    const auto any_item = [&] { return dice_.below(static_cast<size_t>(habits_.keys)); };
    const auto kept = !habits_.deletes    ? "true"
                      : dice_.chance(0.5) ? fmt::format("id <> {}", any_item())
                                          : fmt::format("id >= {}", first_hidden_item);
    const int edited = any_item();
    change_items(at, statements::refill_items(kept) +
                         fmt::format("UPDATE item SET a = {} WHERE id = {}", mark(), edited));
  }
}

void Business::begin_long_transaction(Member& at) {
  const int value = first_paired_mark + mark();
  LongTransaction& open =
      long_transactions_.emplace(&at, LongTransaction{Sql(at.address), value, at.passes}).first->second;
  open.sql(fmt::format("BEGIN; INSERT INTO event (mark) VALUES ({})", value));
}

void Business::end_long_transaction(Member& at) {
  auto open = long_transactions_.extract(&at);
  if (open.empty()) return;
  auto& [sql, value, passes] = open.mapped();
  if (dice_.chance(0.2)) return sql("ROLLBACK");
  sql(fmt::format("INSERT INTO event (mark) VALUES ({}); COMMIT", -value));
  events += 2;
  if (at.passes > passes) ++fleet_.tally.late_commits;
}

void Business::end_long_transactions() {
  for (Member& member : fleet_.members) end_long_transaction(member);
}

void Business::write(Member& at) {
  if (at.sql.engine() == Engine::postgres) {
    if (dice_.chance(0.2))
      long_transactions_.contains(&at) ? end_long_transaction(at) : begin_long_transaction(at);
    if (habits_.truncates && dice_.chance(0.15)) return truncate(at);
  }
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
    at.sql(fmt::format("UPDATE item SET secret = {0}, z = CASE WHEN id >= {1} THEN {0} ELSE z END", mark(),
                       first_hidden_item));
  } else {
    write_item(at);
  }
}

}  // namespace packmule::test
