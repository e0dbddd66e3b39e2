#include "publications/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/text.hpp"
#include "store/fingerprint.hpp"

namespace packmule {
namespace {

void add_columns(const Table& table, const std::vector<std::string>& names, const std::string& sql,
                 std::set<ColumnIndex>& columns) {
  for (const auto& name : names) {
    const auto column = table.find(name);
    if (!column) {
      throw Error(Remedy::person,
                  fmt::format("{} has lost its column {}, which decides who gets its rows", table.name, name),
                  "Nothing is sent while that is so. Put the column back, or change the publication.");
    }
    columns.insert(*column);
  }
  for (ColumnIndex i = 0; i < table.width(); ++i) {
    if (may_mention(sql, table.columns[i].name)) columns.insert(i);
  }
}

/// A generated column may be made from any other.
std::vector<ColumnIndex> with_sources(const Table& table, std::set<ColumnIndex> columns) {
  const bool has_generated =
      std::ranges::any_of(columns, [&](ColumnIndex i) { return table.columns[i].generated; });
  for (ColumnIndex i = 0; has_generated && i < table.width(); ++i) columns.insert(i);
  return {columns.begin(), columns.end()};
}

void find_inputs(Selection& selection, const std::deque<Selection>& all) {
  const Table& table = *selection.table;
  const auto& by = selection.criteria.subscribe_by;
  std::set<ColumnIndex> columns;
  if (!by.empty()) add_columns(table, {by}, "", columns);
  for (const Lead& lead : selection.leads) add_columns(table, lead.follows.columns, lead.follows.on, columns);
  selection.hands = with_sources(table, columns);
  for (ColumnIndex i = 0; i < table.key_width; ++i) columns.insert(i);
  add_columns(table, {}, selection.criteria.where, columns);
  for (const Selection& other : all) {
    for (const Lead& lead : other.leads) {
      if (lead.followed == &selection)
        add_columns(table, lead.follows.their_columns, lead.follows.on, columns);
    }
  }
  selection.inputs = with_sources(table, columns);
}

void finish(Selection& selection, std::deque<Selection>& all) {
  if (selection.fingerprint != 0) return;
  auto meaning = to_bytes(selection.table->id) + to_bytes(selection.criteria);
  selection.is_split = !selection.criteria.subscribe_by.empty();
  for (const Lead& lead : selection.leads) {
    Selection& followed = *std::ranges::find(all, lead.followed->table, &Selection::table);
    if (&followed != &selection) finish(followed, all);
    meaning += to_bytes(lead.follows) + to_bytes(followed.fingerprint);
    selection.is_split = selection.is_split || followed.is_split;
  }
  find_inputs(selection, all);
  selection.fingerprint = fingerprint(meaning);
}

}  // namespace

bool Selection::follows_another_table() const {
  return std::ranges::any_of(leads, [&](const Lead& lead) { return lead.followed != this; });
}

std::deque<Selection> select_rows(const Publication& publication, const std::vector<const Table*>& tables) {
  std::deque<Selection> selections;
  for (size_t i = 0; i < tables.size(); ++i)
    selections.push_back({tables[i], publication.tables[i].criteria});
  for (size_t i = 0; i < tables.size(); ++i) {
    for (const Follows& follows : publication.tables[i].follows) {
      const auto followed = std::ranges::find(publication.tables, follows.table, &PublishedTable::name);
      selections[i].leads.push_back(
          {&selections.at(static_cast<size_t>(followed - publication.tables.begin())), follows});
    }
  }
  for (Selection& selection : selections) finish(selection, selections);
  return selections;
}

}  // namespace packmule
