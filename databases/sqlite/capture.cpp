#include "databases/sqlite/capture.hpp"

#include <utility>

#include "databases/sqlite/conflict_log.hpp"
#include "databases/sqlite/key_counter.hpp"
#include "databases/sqlite/records.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/triggers.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "databases/troubles.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

constexpr std::string_view tables_record = "captured tables";
constexpr std::string_view version_record = "verified schema";
constexpr std::string_view null_keys_record = "tables with null keys";

uint64_t schema_version(Connection& connection) {
  return static_cast<uint64_t>(connection.integer("PRAGMA schema_version"));
}

void drop_triggers(Connection& connection, const std::string& pattern) {
  std::vector<std::string> names;
  auto trigger =
      connection.query("SELECT name FROM main.sqlite_master WHERE type = 'trigger' AND name GLOB ?", pattern);
  while (trigger.step()) names.push_back(trigger.text(0));
  for (const auto& name : names) connection.execute("DROP TRIGGER main." + quote(name));
}

std::string triggers_of(const Table& table) {
  return fmt::format("packmule_{}{}_*", table.is_only_watched() ? "watch_" : "", table.id.value);
}

/// Dropping the last column and adding it again leaves the statement as it was, but not that column's values.
std::string likeness_of(Connection& connection, const TableSchema& schema) {
  auto values =
      connection.query(fmt::format("SELECT count({0}) || quote(min({0})) || quote(max({0})) FROM main.{1}",
                                   quote(schema.columns.back().name()), quote(schema.name)));
  values.step();
  return schema.sql + values.text(0).substr(0, 1000);
}

/// By the ids of their columns, which a renaming leaves alone.
std::string uniques_of(const Shape& shape) {
  std::string uniques;
  for (const UniqueIndex& index : shape.schema.uniques) {
    for (const IndexTerm& term : index.terms) {
      const auto column = shape.table.find(term.column);
      uniques +=
          (column ? std::to_string(shape.table.columns[*column].id.value) : term.sql) + term.collation + ",";
    }
    uniques += index.where + ";";
  }
  return uniques;
}

}  // namespace

Capture::List& Capture::list() {
  if (!list_) list_ = read_record_as<List>(connection_, tables_record);
  return *list_;
}

std::vector<Table> Capture::tables() {
  std::vector<Table> tables;
  for (const Entry& entry : list().entries) tables.push_back(entry.table);
  return tables;
}

std::optional<Table> Capture::table_named(std::string_view name) {
  for (const Entry& entry : list().entries) {
    if (same_name(entry.table.name, name) && !entry.table.is_only_watched()) return entry.table;
  }
  return std::nullopt;
}

Source Capture::source_of(TableId table) {
  const auto found =
      std::ranges::find_if(list().entries, [&](const Entry& entry) { return entry.table.id == table; });
  return found == list().entries.end() ? Source::published : found->source;
}

const Shape* Capture::find(TableId table) {
  if (const auto known = shapes_.find(table); known != shapes_.end()) return &known->second;
  for (const Entry& entry : list().entries) {
    if (entry.table.id != table) continue;
    return &shapes_.try_emplace(table, entry.table, read_schema(connection_, entry.table.name)).first->second;
  }
  return nullptr;
}

void Capture::refresh() {
  const auto version = static_cast<int64_t>(schema_version(connection_));
  if (version != version_read_) forget();
  version_read_ = version;
}

void Capture::forget() {
  list_.reset();
  shapes_.clear();
}

bool Capture::is_verified() {
  return read_record_as<uint64_t>(connection_, version_record) == schema_version(connection_);
}

void Capture::keep_verified() {
  write_record(connection_, tables_record, to_bytes(list()));
  write_record(connection_, version_record, to_bytes(schema_version(connection_)));
}

void Capture::verify() {
  refresh();
  if (is_verified()) return;
  if (!has_log(connection_)) replace_log();
  create_conflict_log(connection_);
  for (Entry& entry : list().entries) verify(entry);
  keep_verified();
}

void Capture::replace_log() {
  create_log(connection_);
  for (const Entry& entry : list().entries) {
    widen_log(connection_, entry.table.width());
    log_gap(connection_, entry.table.id);
  }
}

Capture::Triggers Capture::triggers_on(const Table& table) {
  // Triggers fire newest first. Ours should come before a user's, which could end the statement with RAISE.
  Triggers found;
  auto trigger = connection_.query(
      "SELECT name, sql, name GLOB ? FROM main.sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE "
      "NOCASE ORDER BY rowid",
      triggers_of(table), table.name);
  while (trigger.step()) {
    if (trigger.integer(2) != 0) found.ours.emplace(trigger.text(0), trigger.text(1));
    if (trigger.integer(2) == 0 && !found.ours.empty()) found.ours_are_newest = false;
  }
  return found;
}

Shape Capture::live_shape(const Entry& entry, const std::vector<std::string>& names) {
  try {
    const TableSchema schema = read_schema(connection_, entry.table.name);
    Table renamed = entry.table;
    if (renamed.is_only_watched()) return {renamed, schema};
    for (ColumnIndex i = 0; i < renamed.width() && names.size() == renamed.width(); ++i) {
      // A dropped column is still named, and its name may have passed to another. It gets one that no column
      // can have.
      const bool is_displaced =
          names[i] == entry.table.columns[i].name && std::ranges::count(names, names[i]) > 1;
      renamed.rename_column(i, is_displaced ? std::string(1, '\0') : names[i]);
    }
    Table table = renamed.with_columns(lay_out(schema, renamed.key_names()).columns);
    for (Column& column : table.columns) {
      if (const auto known = renamed.find(column.id); known && entry.source != Source::published)
        column.kind = renamed.columns[*known].kind;
    }
    table.key_blocks = table.key_blocks && table.columns[0].counted;
    return {table, schema};
  } catch (const Error& error) {
    throw error.remedy() == Remedy::try_later ? error : capture_lost(entry.table, error.what());
  }
}

void Capture::verify(Entry& entry) {
  const Triggers present = triggers_on(entry.table);
  const Shape shape = live_shape(entry, columns_named_by(entry.table.id, present.ours));
  const auto are_all = [&](const std::vector<Trigger>& expected, bool are_the_same) {
    return std::ranges::all_of(expected, [&](const Trigger& each) {
      return present.ours.contains(each.name) && (!are_the_same || present.ours.at(each.name) == each.sql);
    });
  };
  const auto expected = capture_triggers(shape);
  // A REPLACE may have pushed a row out through an index that the triggers did not know.
  const bool may_have_replaced =
      entry.uniques != uniques_of(shape) && logs_writes_to(connection_, shape.table.id);
  // Meanwhile a column may have been dropped, and another given its name.
  const bool is_as_lifted = are_all(lifted_triggers(shape.table), false) &&
                            entry.lifted_from == likeness_of(connection_, shape.schema);
  entry.lifted_from.clear();
  if (may_have_replaced || !(are_all(expected, false) || is_as_lifted)) log_gap(connection_, shape.table.id);
  if (!std::ranges::equal(shape.table.columns, entry.table.columns, {}, &Column::id, &Column::id))
    rearrange_log(connection_, entry.table, shape.table);
  entry.table = shape.table;
  entry.uniques = uniques_of(shape);
  shapes_.erase(shape.table.id);
  if (shape.table.key_blocks) add_autoincrement(connection_, {shape.schema});
  if (!are_all(expected, true) || !present.ours_are_newest) create_triggers(shape);
}

void Capture::lift_all() {
  for (Entry& entry : list().entries) {
    if (entry.table.is_only_watched()) continue;
    loosen(entry);
    entry.lifted_from = likeness_of(connection_, read_schema(connection_, entry.table.name));
  }
  write_record(connection_, tables_record, to_bytes(list()));
}

void Capture::loosen(const Entry& entry) {
  lift(entry.table.id);
  for (const Trigger& trigger : lifted_triggers(entry.table)) connection_.execute(trigger.sql);
}

void Capture::lift_during(TableId table, const std::function<void()>& alteration) {
  Entry& entry = entry_of(table);
  verify(entry);
  loosen(entry);
  alteration();
  entry.lifted_from = likeness_of(connection_, read_schema(connection_, entry.table.name));
  verify(entry);
  write_record(connection_, tables_record, to_bytes(list()));
}

void Capture::create_triggers(const Shape& shape) {
  rehearse_triggers(shape);
  drop_triggers(connection_, triggers_of(shape.table));
  for (const Trigger& trigger : capture_triggers(shape)) connection_.execute(trigger.sql);
}

Table Capture::add(Table table, Source source) {
  table.number_columns({});
  table.id = list().last_id = list().last_id.next();
  list().entries.push_back({table, source});
  widen_log(connection_, table.width());
  create_triggers(*find(table.id));
  list().entries.back().uniques = uniques_of(*find(table.id));
  return table;
}

void Capture::lift(TableId table) { drop_triggers(connection_, triggers_of(find(table)->table)); }

Capture::Entry& Capture::entry_of(TableId id) {
  return *std::ranges::find_if(list().entries, [&](const Entry& entry) { return entry.table.id == id; });
}

void Capture::rename_column(TableId id, const std::string& from, const std::string& to) {
  Table& table = entry_of(id).table;
  table.rename_column(table.find(from).value(), to);
}

Table Capture::reshape(TableId id, Table table) {
  Table& earlier = entry_of(id).table;
  table.id = id;
  table.number_columns(earlier);
  rearrange_log(connection_, earlier, table);
  earlier = table;
  shapes_.erase(id);
  create_triggers(*find(id));
  entry_of(id).uniques = uniques_of(*find(id));
  return table;
}

void Capture::want(const std::vector<WantedTable>& tables) {
  keep_only(tables);
  for (const WantedTable& wanted : tables) {
    if (std::ranges::any_of(list().entries,
                            [&](const Entry& entry) { return same_name(entry.table.name, wanted.name); }))
      continue;
    const TableSchema schema = read_schema(connection_, wanted.name);
    add(need_of(tables, wanted.name) == Need::watching ? Table{.name = schema.name}
                                                       : lay_out(schema, choose_key(schema)),
        Source::published);
  }
  std::vector<TableSchema> counting;
  for (auto& [table, source, uniques, lifted_from] : list().entries) {
    if (source != Source::published) continue;
    const Shape& shape = *find(table.id);
    table.key_blocks = shape.keyed_by_rowid() && need_of(tables, table.name) == Need::key_blocks;
    if (table.key_blocks) counting.push_back(shape.schema);
  }
  add_autoincrement(connection_, counting);
  shapes_.clear();
}

void Capture::keep_only(const std::vector<WantedTable>& tables) {
  std::erase_if(list().entries, [&](const Entry& entry) {
    if (entry.source != Source::published || serves(entry.table, need_of(tables, entry.table.name)))
      return false;
    drop_triggers(connection_, triggers_of(entry.table));
    shapes_.erase(entry.table.id);
    return true;
  });
}

void Capture::note_null_keys(const std::set<TableId>& tables) {
  const auto noted = read_record_as<std::vector<TableId>>(connection_, null_keys_record);
  std::set<TableId> suspects = tables;
  suspects.insert(noted.begin(), noted.end());
  std::vector<TableId> guilty;
  for (const TableId table : suspects) {
    if (const Shape* shape = find(table); shape != nullptr && has_null_key(connection_, *shape))
      guilty.push_back(table);
  }
  if (guilty != noted) write_record(connection_, null_keys_record, to_bytes(guilty));
}

std::vector<Error> Capture::troubles() {
  std::vector<Error> errors;
  for (const TableId table : read_record_as<std::vector<TableId>>(connection_, null_keys_record)) {
    if (const Shape* shape = find(table); shape != nullptr && has_null_key(connection_, *shape)) {
      errors.emplace_back(
          Remedy::person,
          fmt::format("{} has rows with NULL in their key, {}", shape->table.name,
                      shape->column_list(shape->table.key_width)),
          "Those rows stay here; all others travel. Give them keys, and the next pass sends them.");
    }
  }
  return errors;
}

CaptureChange::CaptureChange(Connection& connection, Capture& capture)
    : capture_(capture), scope_(connection, Scope::write) {
  capture.verify();
}

CaptureChange::~CaptureChange() {
  if (!committed_) capture_.forget();
}

void CaptureChange::commit() {
  if (!capture_.is_verified()) capture_.keep_verified();
  scope_.commit();
  committed_ = true;
}

bool has_null_key(Connection& connection, const Shape& shape) {
  const auto is_null =
      packmule::list(shape.table.key_width, " OR ", [&](size_t i) { return shape.column(i) + " IS NULL"; });
  return !shape.keyed_by_rowid() &&
         connection.any(fmt::format("SELECT 1 FROM {} WHERE {}", shape.name(), is_null));
}

void remove_all_of_ours(Connection& connection) {
  drop_triggers(connection, "packmule_[0-9]*");
  drop_triggers(connection, "packmule_watch_[0-9]*");
  remove_autoincrements(connection);
  for (const char* table : {"log", "tokens", "conflicts", "site"}) {
    connection.execute(fmt::format("DROP TABLE IF EXISTS main.packmule_{}", table));
  }
}

}  // namespace packmule::sqlite
