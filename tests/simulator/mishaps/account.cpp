#include "tests/simulator/mishaps/account.hpp"

#include <algorithm>

#include "tests/simulator/mishaps/batches.hpp"

namespace packmule::test::mishaps {
namespace {

Writes without(const Writes& writes, const Writes& others) {
  Writes rest;
  std::ranges::set_difference(writes, others, std::inserter(rest, rest.end()));
  return rest;
}

}  // namespace

void Account::write(Member& at, const std::string& statement) {
  auto before = rows_at(at);
  trace(at.folder.filename().string() + ": " + statement);
  at.sql(statement);
  auto after = rows_at(at);
  for (const auto& [key, writes] : before) {
    if (!after.try_emplace(key, Writes{{key, Write::deletion}}).second) continue;
    recollection(at).deleted.insert(key);
    if (recollection(at).unscanned.contains(key)) cancellations_.insert({key, Write::deletion});
  }
  for (const auto& [key, writes] : after) {
    if (!before.contains(key)) recollection(at).unscanned.insert(key);
    for (const Write& made : without(writes, before[key])) {
      writers_.emplace(made, at.folder);
      owed_.insert(made);
      for (const Write& gone : without(before[key], writes)) successors_.emplace(gone, made);
    }
  }
  look(at);
}

void Account::look(Member& at) {
  auto& [present, deleted, unscanned] = recollection(at);
  for (const RowKey key : std::exchange(present, {})) {
    if (writers_.contains({key, Write::deletion}) && (at.parent == nullptr || !moved.contains(key)))
      deleted.insert(key);
  }
  for (const auto& [key, writes] : rows_at(at)) {
    present.insert(key);
    deleted.erase(key);
  }
}

/// The writes that some database or conflict log shows.
Writes Account::traces() {
  Writes found;
  for (Member& member : fleet_.members) {
    look(member);
    for (auto& [key, writes] : rows_at(member)) found.merge(writes);
    for (const RowKey key : recollection(member).deleted) found.insert({key, Write::deletion});
    found.merge(logged_at(member));
  }

  return found;
}

void Account::restore(Member& at, const std::function<void()>& mishap) {
  const bool is_first = !std::exchange(has_forked_, true);
  const Writes logged = logged_at(at);
  mishap();
  taken_back_.merge(without(logged, logged_at(at)));
  owed_ = traces();
  queued_.clear();
  for (Member& member : fleet_.members) {
    if (is_first) queued_.merge(queued_at(member));
  }
  std::erase_if(queued_, [&](const Write& write) { return !writers_.contains(write); });
  std::erase_if(owed_, [&](const Write& write) { return !writers_.contains(write); });
}

void Account::cut_power(Member& at, const std::function<void()>& mishap) {
  const Writes before = traces();
  mishap();
  const Writes after = traces();
  fleet_.tally.unsynced_writes += std::erase_if(owed_, [&](const Write& write) {
    const bool is_its_own = writers_.at(write) == at.folder || write.what == Write::deletion;
    return is_its_own && is_accounted_for(write, before) && !is_accounted_for(write, after);
  });
}

void Account::lose_site(Member& at, const Writes& sent, const std::function<void()>& mishap) {
  has_forked_ = true;
  const auto lost = at.folder;
  mishap();
  Writes left = traces();
  left.insert(sent.begin(), sent.end());
  std::erase_if(owed_,
                [&](const Write& write) { return writers_.at(write) == lost && !left.contains(write); });
}

bool Account::is_accounted_for(const Write& write, const Writes& found) const {
  const auto [first, last] = successors_.equal_range(write);
  return found.contains(write) ||
         std::any_of(first, last, [&](const auto& each) { return is_accounted_for(each.second, found); });
}

/// The writes that stand at the root.
Writes Account::outcome() {
  Writes found;
  auto rows = rows_at(fleet_.root());
  for (const auto& [write, writer] : writers_) {
    if (write.what != Write::deletion) continue;
    // If its batch is lost, a child's deletion of a row that has left it looks like that row's removal.
    const bool is_untraceable =
        cancellations_.contains(write) || (moved.contains(write.row) && writer != fleet_.root().folder);
    if (!rows.contains(write.row) || (has_forked_ && is_untraceable)) found.insert(write);
  }
  for (auto& [key, writes] : rows) found.merge(writes);

  return found;
}

void Account::check_nothing_is_lost() {
  Writes found = outcome();
  found.insert(taken_back_.begin(), taken_back_.end());
  std::ranges::copy_if(waiting, std::inserter(found, found.end()), [&](const Write& write) {
    return moved.contains(write.row) || writers_.contains({write.row, Write::deletion});
  });
  for (Member& member : fleet_.members) found.merge(logged_at(member));
  for (const Writes* writes : {&owed_, &queued_}) {
    for (const Write& write : *writes)
      expect(is_accounted_for(write, found), write.text() + " is lost in silence");
  }
}

void Account::check_all_stands() {
  const Writes found = outcome();
  for (const Write& write : owed_)
    expect(is_accounted_for(write, found), write.text() + " has lost, though its row has one writer");
}

}  // namespace packmule::test::mishaps
