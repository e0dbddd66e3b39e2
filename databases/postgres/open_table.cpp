#include "databases/postgres/open_table.hpp"

#include <fmt/core.h>

#include <utility>

#include "databases/postgres/reader.hpp"
#include "model/packing.hpp"

namespace packmule::postgres {
namespace {

// Each refusal costs a few round trips, and a line in the server's log.
constexpr size_t usual_patience = 64;

void overlay(std::span<Value> row, Row change) {
  for (size_t i = 0; i < std::min(row.size(), change.size()); ++i) {
    if (change[i].present()) row[i] = change[i];
  }
}

}  // namespace

void OpenTable::fetch(const Rows& keys, const View::Found& visit) {
  need_key();
  fetch_rows(connection_, shape_, keys, Locking::for_writing, [&](size_t first, Rows& found) {
    for (size_t i = 0; i < found.size() && !waiting_.empty(); ++i) {
      const auto waiting = waiting_.find(packed_key(shape_.table, keys[first + i]));
      if (waiting != waiting_.end()) overlay(found.edit(i), unpack(found.keep(waiting->second.row)));
    }
    visit(first, found);
  });
}

// Deletes go first and inserts last, so that few rows find their unique values still taken.
void OpenTable::write(const Changes& changes, Origin origin) {
  std::vector<Row> erasures;
  std::vector<Row> updates;
  std::vector<Row> replacements;
  std::vector<Row> inserts;
  for (size_t i = 0; i < changes.size(); ++i) {
    const auto [action, row, old] = changes[i];
    if (!waiting_.empty() && !write_waiting(changes[i], origin)) continue;
    const bool is_new = action == Action::insert && connection_.is_hopeful();
    (takes_row_away(action)     ? erasures
     : action == Action::update ? updates
     : is_new                   ? inserts
                                : replacements)
        .push_back(row);
  }
  if (changes.size() > 0) notes_.announce(shape_.table, origin);
  if (inserts.size() < changes.size()) need_key();
  if (!erasures.empty()) writer_.erase(erasures);
  write_or_wait(&Writer::update, updates, Stage::update, origin);
  replace(replacements, origin);
  if (!notes_.has_entries())
    spare_indexes_.before_inserts(inserts.size());  // A parent needs them for its checks.
  write_or_wait(&Writer::insert, inserts, Stage::insert, origin);
}

bool OpenTable::write_waiting(Change change, Origin origin) {
  const auto found = waiting_.find(packed_key(shape_.table, change.after));
  if (found == waiting_.end()) return true;
  Waiting& waiting = found->second;
  if (takes_row_away(change.action)) return waiting_.extract(found).mapped().stage == Stage::update;
  auto row = unpack(waiting.row);
  overlay(row, change.after);
  waiting = {waiting.stage, packed(row), origin};
  return false;
}

void OpenTable::replace(const std::vector<Row>& rows, Origin origin) {
  const Table& table = shape_.table;
  Rows keys(table.key_width);
  for (const Row row : rows) keys.add(table.key(row));
  std::vector<Row> inserts;
  fetch_rows(connection_, shape_, keys, Locking::for_writing, [&](size_t first, Rows& found) {
    std::vector<Row> updates;
    for (size_t i = 0; i < found.size(); ++i) {
      const Row row = rows[first + i];
      if (!exists(found[i])) inserts.push_back(row);
      if (agree(found[i], row)) continue;
      const auto update = found.edit(i);
      for (size_t column = table.key_width; column < update.size(); ++column)
        update[column] = update[column] == row[column] ? Value() : row[column];
      updates.push_back(update);
    }
    write_or_wait(&Writer::update, updates, Stage::update, origin);
  });
  write_or_wait(&Writer::insert, inserts, Stage::insert, origin);
}

void OpenTable::write_or_wait(Step step, const std::vector<Row>& rows, Stage stage, Origin origin) {
  size_t patience = stage == Stage::refused ? rows.size() : usual_patience;
  sift(
      connection_, std::span(rows), patience, [&](std::span<const Row> some) { (writer_.*step)(some); },
      [&](Row row, const Refusal&) {
        waiting_[packed_key(shape_.table, row)] = {stage, packed(row), origin};
        has_untried_ = true;
      });
}

void OpenTable::each_group(Stage stage, const std::function<void(const std::vector<Row>&, Origin)>& visit) {
  std::map<std::string, Waiting> taken;
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    if (const auto each = next++; each->second.stage == stage) taken.insert(waiting_.extract(each));
  }
  for (auto next = taken.begin(); next != taken.end();) {
    const Origin origin = next->second.origin;
    Rows rows(shape_.columns.size());
    for (; next != taken.end() && next->second.origin.link == origin.link && !rows.full(); ++next)
      unpack_into(rows, next->second.row);
    notes_.announce(shape_.table, origin);
    visit(all_rows(rows), origin);
  }
}

void OpenTable::take_out(const std::vector<Row>& updates, Origin origin) {
  writer_.take_out(updates, [&](size_t index, Row taken) {
    std::vector<Value> row(taken.begin(), taken.end());
    overlay(row, updates[index]);
    waiting_[packed_key(shape_.table, row)] = {Stage::insert, packed(row), origin};
  });
}

std::optional<StuckRow> OpenTable::place_waiting_rows() {
  if (has_untried_) {
    each_group(Stage::update, [&](const auto& rows, Origin origin) {
      write_or_wait(&Writer::update, rows, Stage::update, origin);
    });
    each_group(Stage::update, [&](const auto& rows, Origin origin) { take_out(rows, origin); });
    each_group(Stage::insert, [&](const auto& rows, Origin origin) {
      write_or_wait(&Writer::insert, rows, Stage::refused, origin);
    });
    has_untried_ = false;
  }
  for (; !waiting_.empty(); waiting_.erase(waiting_.begin())) {
    const Waiting& next = waiting_.begin()->second;
    const auto values = unpack(next.row);
    const Row row = values;
    notes_.announce(shape_.table, next.origin);
    const auto refusal = connection_.attempt([&] { writer_.insert({&row, 1}); });
    if (!refusal) continue;
    const size_t width = shape_.table.width();
    // Only these words are sure to quote no value but the one that the peer sent.
    const auto& state = refusal->state();
    const bool is_constraint =
        state.starts_with("23") || state == "22P02" || state == "22001" || state == "22003";
    StuckRow stuck{
        shape_.table,
        is_constraint ? refusal->what() : "the server refused the row, with SQLSTATE " + refusal->state(),
        Rows(width), Rows(width)};
    stuck.row.add(row.first(width));
    if (refusal->state() == "23505" || refusal->state() == "23P01") writer_.find_obstacle(row, stuck);
    return stuck;
  }
  return std::nullopt;
}

}  // namespace packmule::postgres
