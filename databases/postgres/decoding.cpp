#include "databases/postgres/decoding.hpp"

#include "databases/postgres/values.hpp"
#include "model/text.hpp"

namespace packmule::postgres {

Decoding::Decoding(Capture& capture, const std::map<TableId, const Layout*>& earlier,
                   std::map<ObjectId, TableId> owners, Token secret, Visit visit)
    : owners_(std::move(owners)), secret_(secret), visit_(std::move(visit)) {
  for (const Table& table : capture.tables()) {
    const Sighting* sighting = capture.sighting(table.id);
    if (sighting == nullptr) continue;
    Captured& captured = captured_[table.id] = {table, sighting->types, sighting->has_deferrable_key};
    for (const ColumnLayout& column : earlier.at(table.id)->columns) {
      captured.old_names[column.name] = column.id;
      if (const auto place = table.find(column.id); place && !table.columns[*place].generated)
        captured.old_columns.insert(column.id);
    }
  }
}

void Decoding::learn(const Output& relation) {
  const auto owner = owners_.find(relation.relation_id);
  if (owner == owners_.end()) return;
  const Captured& captured = captured_.at(owner->second);
  const auto& columns = captured.table.columns;
  Relation& known = relations_[relation.relation_id];
  known.captured = &captured;
  known.places.clear();
  bool is_ambiguous = false;
  auto missing = captured.old_columns;
  for (const auto& [name, type] : relation.columns) {
    // The change may be from before a renaming. If its name has passed to another column, there is no telling
    // which it was.
    auto place = captured.table.find(name);
    if (const auto old = captured.old_names.find(std::string(name)); old != captured.old_names.end()) {
      is_ambiguous = is_ambiguous || (place && columns[*place].id != old->second);
      place = captured.table.find(old->second);
    }
    if (place && (columns[*place].generated || captured.types.at(lower_case(columns[*place].name)) != type))
      place.reset();
    if (place) missing.erase(columns[*place].id);
    known.places.push_back(place);
  }
  known.fits = missing.empty() && !is_ambiguous;
}

void Decoding::begin_transaction() {
  ++commit_;
  origin_ = {};
  may_hold_twins_.clear();
}

void Decoding::take(const Output& output) {
  if (output.kind == Output::insert || output.kind == Output::update || output.kind == Output::erase)
    return take_change(output);
  if (output.kind == Output::truncate) {
    for (const ObjectId leaf : output.truncated) {
      if (owners_.contains(leaf)) note_gap(owners_.at(leaf), Gap::emptied);
    }
  }
  if (output.kind != Output::note || output.prefix != note_prefix) return;
  read_notes(
      output.content, secret_,
      {[&](TableId table, LinkId link) { origin_ = {table, link}; },
       [&](TableId id, Before before, Arrival arrival, const std::vector<ColumnId>& columns, Row row) {
         if (!captured_.contains(id)) return;
         const Table& table = captured_.at(id).table;
         before_.assign(columns.empty() ? 0 : table.width(), {});
         for (size_t i = 0; i < columns.size(); ++i) {
           if (const auto place = table.find(columns[i])) before_[*place] = row[i];
         }
         visit_({&table, before, columns.empty() ? row : Row(before_), arrival, std::nullopt, commit_});
       }});
}

void Decoding::take_change(const Output& change) {
  const auto found = relations_.find(change.relation_id);
  if (found == relations_.end()) return;
  Relation& relation = found->second;
  const Table& table = relation.captured->table;
  relation.rows_gained += change.kind == Output::insert ? 1 : change.kind == Output::erase ? -1 : 0;
  if (table.is_only_watched()) return visit_({.table = &table, .commit = commit_});
  if (!relation.fits || (change.kind != Output::insert && change.before.empty()))
    return note_gap(table.id, Gap::unseen);
  if (arena_.size() > (1U << 20)) arena_.clear();
  before_.assign(change.before.empty() ? 0 : table.width(), {});
  read_row(relation, change.before, before_);
  after_ = before_;  // A large value that has not changed is only there.
  after_.resize(change.after.empty() ? 0 : table.width());
  read_row(relation, change.after, after_);
  const Arrival arrival{origin_.first == table.id ? origin_.second : LinkId()};
  if (exists(before_) && exists(after_) && same(table.key(before_), table.key(after_)))
    return visit_({&table, Before::present, before_, arrival, after_, commit_});
  if (relation.captured->has_deferrable_key) {
    // Two rows may have had one key for a time, and their histories could not be told apart.
    if (exists(before_) && may_hold_twins_.contains(table.id)) note_gap(table.id, Gap::unseen);
    if (exists(after_)) may_hold_twins_.insert(table.id);
  }
  if (exists(before_)) visit_({&table, Before::present, before_, arrival, Row(), commit_});
  if (exists(after_)) visit_({&table, Before::absent, after_, arrival, after_, commit_});
}

void Decoding::read_row(const Relation& relation, const std::vector<Cell>& cells, std::vector<Value>& row) {
  if (!cells.empty() && cells.size() != relation.places.size()) malformed("row in the server's log");
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto place = relation.places[i];
    if (!place || cells[i].state == Cell::unchanged) continue;
    row[*place] = cells[i].state == Cell::null
                      ? Value::null()
                      : value_from(relation.captured->table.columns[*place].kind, cells[i].bytes, arena_);
  }
}

void Decoding::note_gap(TableId table, Gap gap) { gaps_[table] = std::max(gaps_[table], gap); }

int64_t Decoding::rows_gained(ObjectId leaf) const {
  const auto relation = relations_.find(leaf);
  return relation == relations_.end() ? 0 : relation->second.rows_gained;
}

}  // namespace packmule::postgres
