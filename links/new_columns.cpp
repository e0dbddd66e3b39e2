#include "links/new_columns.hpp"

#include <array>
#include <numeric>

#include "apply/applier.hpp"
#include "links/records.hpp"
#include "model/packing.hpp"

namespace packmule {
namespace {

/// A column that both ends now have, by its place in the parent's table and in ours.
struct Meeting {
  size_t theirs = 0;
  ColumnIndex ours = 0;
};

std::vector<Meeting> meetings_in(const Binding& binding, const Table& ours) {
  std::vector<Meeting> meetings;
  for (size_t i = 0; i < binding.own_ids.size() && !binding.withdrawn; ++i) {
    const auto namesake = binding.unbound(ours, binding.theirs.columns[i].name);
    if (namesake && !ours.find(binding.own_ids[i])) meetings.push_back({i, *namesake});
  }
  return meetings;
}

/// The value that more than half of the rows have, if two or more do.
std::optional<std::string> commonest(Transaction& transaction, const Table& table, ColumnIndex column) {
  std::string candidate;
  int64_t lead = 0;
  const auto each_value = [&](const auto& visit) {
    transaction.read_table(table, [&](const Rows& rows) {
      for (size_t i = 0; i < rows.size(); ++i) visit(packed(rows[i].subspan(column, 1)));
    });
  };
  each_value([&](const std::string& value) {
    if (lead == 0) candidate = value;
    lead += value == candidate ? 1 : -1;
  });
  lead = 0;
  size_t count = 0;
  each_value([&](const std::string& value) {
    lead += value == candidate ? 1 : -1;
    ++count;
  });
  return lead > 0 && count > 1 ? std::optional(candidate) : std::nullopt;
}

/// What the migration put in the column, packed. Some tools fill a NOT NULL column, and leave it no default.
std::string blank_of(const Workplace& place, Transaction& transaction, const Table& table,
                     ColumnIndex column) {
  std::vector<ColumnIndex> all(table.width());
  std::iota(all.begin(), all.end(), 0);
  const ColumnOutline outline = place.database.blueprint(table, all, {}).outline.columns.at(column);
  const Column& its = table.columns[column];
  auto null = packed(std::array{Value::null()});
  const bool has_default = outline.fallback == Fallback::constant;
  if (!has_default && !its.required) return null;
  const auto filling = commonest(transaction, table, column);
  if (!has_default) return filling.value_or(null);
  // The default may have been another then. With no blank to go by, each value that differs from the parent's
  // is a conflict.
  const bool is_in_doubt = filling && !equivalent(its.kind, unpack(*filling)[0], unpack(outline.constant)[0]);
  return !is_in_doubt ? outline.constant : its.rule.resolve == Resolve::add ? *filling : null;
}

/// For a sum that the parent may hold most of, and to which it cannot be added.
void log_values(const Workplace& place, Transaction& transaction, const Table& table, ColumnIndex column,
                LinkId parent) {
  const std::string peer = Links::get(place.store.read(), parent).value().peer.text();
  Conflict conflict{.time = place.clock.now(),
                    .link = peer,
                    .table = table.name,
                    .kind = conflict_kind::maybe_applied,
                    .key_width = table.key_width};
  for (const Column& each : table.columns) conflict.columns.emplace_back(each.name);
  Rows lost(table.width());
  transaction.read_table(table, [&](const Rows& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto row = lost.add();
      for (size_t key = 0; key < table.key_width; ++key) row[key] = lost.keep(rows[i][key]);
      row[column] = lost.keep(rows[i][column]);
    }
  });
  for (size_t i = 0; i < lost.size(); ++i) {
    conflict.lost = lost[i];
    if (lost[i][column] != Value::null()) transaction.add_conflict(conflict);
  }
}

void send_own_values(const Workplace& place, Transaction& transaction, const Table& table,
                     const std::vector<Meeting>& meetings, LinkId parent) {
  Rows blanks(1);
  for (const Meeting& meeting : meetings)
    unpack_into(blanks, blank_of(place, transaction, table, meeting.ours));
  std::vector<Value> unwritten;
  transaction.read_table(table, [&](const Rows& rows) {
    for (size_t row = 0; row < rows.size(); ++row) {
      unwritten.assign(rows[row].begin(), rows[row].end());
      for (size_t i = 0; i < meetings.size(); ++i) {
        Value& value = unwritten[meetings[i].ours];
        if (!equivalent(table.columns[meetings[i].ours].kind, value, blanks[i][0])) value = blanks[i][0];
      }
      if (!same(unwritten, rows[row])) transaction.log_as_written(table, unwritten);
      transaction.log({&table, Before::present, rows[row], {.link = parent, .settle = true}});
    }
  });
}

}  // namespace

std::vector<WaitingColumn> waiting_columns(const Workplace& place) {
  const Catalog catalog(place.store.read(), place.database);
  std::vector<WaitingColumn> waiting;
  for (const auto& [id, binding] : provided_tables(place.database)) {
    const Table& ours = *catalog.find(binding.table);
    if (binding.withdrawn) continue;
    for (size_t i = 0; i < binding.own_ids.size(); ++i) {
      if (!ours.find(binding.own_ids[i])) waiting.push_back({ours.name, binding.theirs.columns[i].name});
    }
    for (const Column& column : ours.columns) {
      if (binding.unbound(ours, column.name) && !binding.theirs.find(column.name))
        waiting.push_back({ours.name, column.name, true});
    }
  }
  return waiting;
}

bool join_new_columns(const Workplace& place, LinkId parent) {
  const Catalog catalog(place.store.read(), place.database);
  for (const auto& each : provided_tables(place.database)) {
    const Table& known = *catalog.find(each.second.table);
    const auto meetings = meetings_in(each.second, known);
    if (meetings.empty()) continue;
    retrying([&] {
      const auto transaction = place.database.begin(last_scan(place.store));
      Bindings bindings = provided_tables(*transaction);
      Binding& binding = bindings.at(each.first);
      for (const Meeting& meeting : meetings)
        binding.own_ids[meeting.theirs] = known.columns[meeting.ours].id;
      const Table ours =
          transaction->provide({binding.in_own_names(binding.theirs, known)}, Provided{known.id});
      if (!std::ranges::equal(ours.columns, known.columns, {}, &Column::id, &Column::id))
        throw Error(Remedy::try_later, ours.name + " was altered during the pass",
                    "Nothing is lost. Run again.");
      auto written = meetings;
      std::erase_if(written, [&](const Meeting& each) {
        const Column& column = ours.columns[each.ours];
        const bool is_written = std::erase(binding.written_since, column.id) > 0;
        if (std::erase(binding.once_bound, column.id) == 0) return false;
        const bool is_sum = column.rule.resolve == Resolve::add;
        if (is_written && is_sum) log_values(place, *transaction, ours, each.ours, parent);
        return !is_written || is_sum;
      });
      send_own_values(place, *transaction, ours, written, parent);
      record_provided(*transaction, bindings);
      transaction->commit();
    });
    return true;
  }
  return false;
}

}  // namespace packmule
