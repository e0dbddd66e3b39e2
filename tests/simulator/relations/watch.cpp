#include "tests/simulator/relations/watch.hpp"

#include <fmt/core.h>

#include "tests/simulator/promises.hpp"

namespace packmule::test::related {

Watch::Watch(Fleet& fleet, Firm& firm) : fleet_(fleet), firm_(firm) {
  fleet.carrier.tap = [this](const std::string& to, Bytes message) {
    Member& recipient = *std::ranges::find(fleet_.members, to, &Member::name);
    if (recipient.parent != nullptr) files_[to].wiretap.hear(recipient, message);
  };
  management_.emplace(fleet);
  for (Member& member : fleet.members) {
    look_at(member);
    close_warrants(member);
  }
  fleet.after_commit = [this](Member& at) { look_at(at); };
  fleet.after_pass = [this](Member& at, bool survived) {
    close_warrants(at);
    if (survived) management_->note_scan(at);
    if (at.parent != nullptr) firm_.touched[&at].empty() ? check_shows_one_state(at) : check_followers(at);
  };
}

Watch::~Watch() {
  fleet_.carrier.tap = {};
  fleet_.after_commit = {};
  fleet_.after_pass = {};
}

void Watch::change_something() { close_warrants(management_->change_something()); }

void Watch::look_at(Member& parent) {
  for (const Member* child : management_->children_of(parent)) {
    File& file = files_[child->name];
    for (const Entitlement& entitlement : management_->entitlements(*child)) {
      const Stock owed = stock_owed(parent, entitlement);
      for (const auto& [row, note] : owed) file.warrant.rows.insert(row);
      for (const auto& table : all_tables()) {
        for (const auto& column : entitlement.columns(table)) file.warrant.columns[table].insert(column);
      }
      if (file.states.empty() || file.states.back() != owed) file.states.push_back(owed);
    }
  }
}

void Watch::close_warrants(Member& parent) {
  for (const Member* child : management_->children_of(parent)) {
    File& file = files_[child->name];
    while (file.last_made < batches_made(parent, *child))
      file.warrants[file.last_made = file.last_made.next()] = file.warrant;
    file.warrant = {};
    while (const auto disclosure = file.wiretap.next()) check_disclosure(*child, *disclosure);
  }
}

void Watch::check_disclosure(const Member& child, const Disclosure& disclosure) {
  File& file = files_[child.name];
  Warrant& warrant = file.warrants.at(disclosure.batch);
  const auto leak = [&](const std::string& what) {
    return fmt::format("batch {} leaks {} to {}", disclosure.batch.value, what, child.name);
  };
  for (const auto* rows : {&disclosure.rows, &disclosure.keys}) {
    for (const RowName& row : *rows)
      trace(fmt::format("  batch {} for {} {} {}", disclosure.batch.value, child.name,
                        rows == &disclosure.rows ? "has" : "takes", row.text()));
  }
  for (const auto& [table, columns] : disclosure.columns)
    expect(std::ranges::includes(warrant.columns[table], columns), leak("a column of " + table));
  for (const RowName& row : disclosure.keys)
    expect(file.known.contains(row) || firm_.touched[&child].contains(row), leak("the key of " + row.text()));
  for (const RowName& row : disclosure.rows) {
    expect(warrant.rows.contains(row), leak(row.text()));
    file.known.insert(row);
  }
  fleet_.tally.removals += disclosure.removals;
}

/// Where nothing is written, a child shows just what it was owed at some scan, and never goes back.
void Watch::check_shows_one_state(Member& child) {
  auto& states = files_[child.name].states;
  const Stock shown = stock_at(child);
  const auto found = std::ranges::find(states, shown);
  expect(found != states.end(),
         fmt::format("{} shows what it was never owed at once: {}", child.name, show(shown)));
  states.erase(states.begin(), found);
}

/// Else it shows no follower alone, unless it has written one of the two. Large invoices stand by themselves.
void Watch::check_followers(Member& child) {
  const auto tables = tables_at(child);
  const auto& touched = firm_.touched[&child];
  for (const auto& [table, followed] : std::vector<std::pair<std::string, std::string>>{
           {"invoice", "customer"}, {"line", "invoice"}, {"tagging", "customer"}, {"tagging", "tag"}}) {
    if (std::ranges::count(tables, table) == 0) continue;
    for (const auto& pair :
         child.sql.rows(fmt::format("SELECT id, {1} FROM {0} WHERE {1} NOT IN (SELECT id FROM {1}) {2}",
                                    table, followed, table == "invoice" ? "AND state <> 2" : ""))) {
      const RowName follower{table, std::stoi(pair)};
      if (pair.ends_with("NULL")) continue;
      const RowName missing{followed, std::stoi(pair.substr(pair.find('|') + 1))};
      // A tag follows its taggings, and a middle site may have left one that points nowhere.
      if (followed == "tag" && child.parent->parent != nullptr &&
          (firm_.touched[child.parent].contains(follower) ||
           (firm_.touched[child.parent].contains(missing) && firm_.deleted.contains(missing))))
        continue;
      expect(touched.contains(follower) || touched.contains(missing),
             fmt::format("{} shows {} without {}", child.name, follower.text(), missing.text()));
    }
  }
}

void Watch::check_all_was_heard() {
  for (const auto& [child, file] : files_)
    expect(file.wiretap.last_read() == file.last_made, "some batches for " + child + " were never checked");
}

}  // namespace packmule::test::related
