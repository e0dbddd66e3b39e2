#include "databases/postgres/capture.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "databases/postgres/records.hpp"
#include "databases/postgres/sequences.hpp"
#include "databases/troubles.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

constexpr std::string_view tables_record = "captured tables";

constexpr auto identity_query = R"(
    SELECT oid::regclass, CASE relreplident WHEN 'n' THEN 'NOTHING' WHEN 'i' THEN
      (SELECT 'USING INDEX ' || quote_ident(i.relname) FROM pg_index JOIN pg_class i ON i.oid = indexrelid WHERE indrelid = c.oid AND indisreplident) END
    FROM pg_class c WHERE oid = $1)";

}  // namespace

void Capture::refresh() {
  auto stored = read_record(connection_, tables_record).value_or(to_bytes(List()));
  if (stored == stored_) return;
  list_ = from_bytes<List>(stored);
  stored_ = std::move(stored);
  shapes_.clear();
}

void Capture::save() {
  stored_ = to_bytes(list_);
  write_record(connection_, tables_record, stored_);
}

std::vector<Table> Capture::tables() const {
  std::vector<Table> tables;
  for (const Entry& entry : list_.entries) tables.push_back(entry.table);
  return tables;
}

const Table* Capture::table_named(std::string_view name) const {
  const auto found = std::ranges::find_if(list_.entries, [&](const Entry& entry) {
    return same_name(entry.table.name, name) && !entry.table.is_only_watched();
  });
  return found == list_.entries.end() ? nullptr : &found->table;
}

Source Capture::source_of(TableId table) const {
  const auto found =
      std::ranges::find_if(list_.entries, [&](const Entry& entry) { return entry.table.id == table; });
  return found == list_.entries.end() ? Source::published : found->source;
}

Capture::Entry* Capture::entry_of(TableId table) {
  const auto found =
      std::ranges::find_if(list_.entries, [&](const Entry& entry) { return entry.table.id == table; });
  return found == list_.entries.end() ? nullptr : &*found;
}

const Layout& Capture::first_layout(TableId table) const {
  return std::ranges::find_if(list_.entries, [&](const Entry& entry) { return entry.table.id == table; })
      ->first_layout;
}

const Shape* Capture::find(TableId table) {
  if (const auto known = shapes_.find(table); known != shapes_.end()) return &known->second;
  const Entry* entry = entry_of(table);
  if (entry == nullptr) return nullptr;
  auto schema = read_schema(connection_, entry->table.name);
  if (!schema) throw capture_lost(entry->table, "it was dropped or renamed");
  for (const Column& column : entry->table.columns) {
    if (schema->find(column.name) == nullptr)
      throw capture_lost(entry->table, "it has no column " + column.name);
  }
  return &shapes_.try_emplace(table, entry->table, std::move(*schema)).first->second;
}

bool Capture::look() {
  auto sightings = sight_tables(connection_, tables());
  bool is_intact = true;
  sightings_.clear();
  for (size_t i = 0; i < sightings.size(); ++i) {
    const Entry& entry = list_.entries[i];
    const Sighting& sighting = sightings_[entry.table.id] = std::move(sightings[i]);
    if (!sighting.exists) throw capture_lost(entry.table, "it was dropped or renamed");
    is_intact = is_intact && sighting.layout.membership != 0 && sighting.lack_identity.empty() &&
                sighting.columns == entry.columns;
  }
  return is_intact;
}

void Capture::verify() {
  if (look()) return;
  stored_.clear();  // The list is changed below, and the transaction may yet fail.
  shapes_.clear();
  for (Entry& entry : list_.entries) mend(entry, *sighting(entry.table.id));
  shapes_.clear();
  save();
  look();
}

void Capture::find_by_names() {
  stored_.clear();
  for (Entry& entry : list_.entries) {
    // If a name is missing, only the numbers can tell what became of the column.
    const TableSchema schema = read_schema(connection_, entry.table.name).value_or(TableSchema());
    if (std::ranges::all_of(entry.table.columns,
                            [&](const Column& each) { return schema.find(each.name) != nullptr; }))
      entry.numbers.clear();
    for (FormerIdentity& former : entry.former) {
      former.relation =
          connection_.query("SELECT coalesce(to_regclass($1)::oid, $2)", {former.name, former.relation})
              .first()
              .id(0);
    }
  }
  verify();
}

void Capture::follow_columns(Entry& entry) {
  const auto schema = read_schema(connection_, entry.table.name);
  if (!schema) throw capture_lost(entry.table, "it was dropped or renamed");
  Table earlier = entry.table;
  if (earlier.is_only_watched()) return;
  // While it is the same table, a column is known by its number. One that is gone keeps a name that no other
  // can have.
  for (ColumnIndex i = 0; i < entry.numbers.size() && entry.relation == schema->id; ++i) {
    const auto live = std::ranges::find(schema->columns, entry.numbers[i], [](const ColumnSchema& each) {
      return static_cast<uint64_t>(each.number);
    });
    const bool is_gone = live == schema->columns.end();
    if (is_gone && i < earlier.key_width) continue;  // Another may have taken its name and its place.
    const bool is_now_key =
        !is_gone && i >= earlier.key_width && earlier.find(live->name()).value_or(i) < earlier.key_width;
    earlier.rename_column(i, is_gone || is_now_key ? std::string(1, '\0') : live->name());
  }
  auto indexes = read_exclusions(connection_, schema->id);
  std::erase_if(indexes, [&](const Exclusion& index) {
    return !std::ranges::is_permutation(index.columns, earlier.key_names());
  });
  if (choose_key(*schema, indexes).empty())
    throw capture_lost(entry.table, "it has lost its key, " + join(entry.table.key_names(), ", "));
  entry.table = earlier.with_columns(lay_out(*schema, earlier.key_names()).columns);
  entry.relation = schema->id;
  entry.numbers.clear();
  for (const Column& column : entry.table.columns)
    entry.numbers.push_back(static_cast<uint64_t>(schema->find(column.name)->number));
  shapes_.erase(entry.table.id);
}

void Capture::mend(Entry& entry, const Sighting& sighting) {
  follow_columns(entry);
  const Shape& shape = *find(entry.table.id);
  for (const ObjectId part : sighting.lack_identity) {
    const Result former = connection_.query(identity_query, {part});
    connection_.query(fmt::format("ALTER TABLE ONLY {} REPLICA IDENTITY FULL", former.first()[0]));
    std::erase_if(entry.former, [&](const FormerIdentity& each) { return each.relation == part; });
    entry.former.push_back(
        {part, former.first().bytes(1) ? former.first()[1] : "DEFAULT", former.first()[0]});
  }
  if (sighting.layout.membership == 0) {
    // A transaction that is writing already would not be told of the publication.
    connection_.query(fmt::format("LOCK TABLE {} IN SHARE MODE", shape.own_rows()));
    connection_.query("ALTER PUBLICATION packmule ADD TABLE " + shape.own_rows());
  }
  entry.columns = sighting.columns;
}

Table Capture::add(Table table, Source source) {
  table.number_columns({});
  stored_.clear();
  table.id = list_.last_id = list_.last_id.next();
  list_.entries.push_back({table, source});
  return table;
}

void Capture::rename_column(TableId id, const std::string& from, const std::string& to) {
  stored_.clear();
  Table& table = entry_of(id)->table;
  table.rename_column(table.find(from).value(), to);
}

Table Capture::reshape(TableId id, Table table) {
  stored_.clear();
  Entry& entry = *entry_of(id);
  table.id = id;
  table.number_columns(entry.table);
  entry.table = table;
  entry.numbers.clear();
  mend(entry, sight_tables(connection_, {table})[0]);
  save();
  return entry.table;
}

void Capture::start(TableId table) {
  Entry& entry = *entry_of(table);
  mend(entry, sight_tables(connection_, {entry.table})[0]);
  entry.first_layout = (sightings_[table] = sight_tables(connection_, {entry.table})[0]).layout;
  save();
}

void Capture::want(const std::vector<WantedTable>& tables) {
  stored_.clear();
  std::erase_if(list_.entries, [&](const Entry& entry) {
    const bool goes =
        entry.source == Source::published && !serves(entry.table, need_of(tables, entry.table.name));
    if (goes) release(entry);
    return goes;
  });
  for (const WantedTable& wanted : tables) {
    const Table* known = table_named(wanted.name);
    if (!wanted.key_blocks || (known != nullptr && source_of(known->id) != Source::published)) continue;
    for (const Widening& widening : widenings_for(connection_, read_schema(connection_, wanted.name).value()))
      widen(connection_, widening);
  }
  shapes_.clear();
  for (const WantedTable& wanted : tables) {
    if (const Table* known = table_named(wanted.name); known != nullptr && known->name != wanted.name)
      throw Error(Remedy::person,
                  fmt::format("{} and {} differ only in letter case", known->name, wanted.name),
                  "Nothing was changed. Rename one.");
    if (std::ranges::any_of(list_.entries,
                            [&](const Entry& entry) { return entry.table.name == wanted.name; }))
      continue;
    const TableSchema schema = read_schema(connection_, wanted.name).value();
    const Table table = need_of(tables, wanted.name) == Need::watching
                            ? Table{.name = schema.name, .dialect = Dialect::postgres}
                            : lay_out(schema, choose_key(schema, read_exclusions(connection_, schema.id)));
    start(add(table, Source::published).id);
  }
  verify();
  for (Entry& entry : list_.entries) {
    if (entry.source == Source::published)
      entry.table.key_blocks =
          !entry.table.counters().empty() && need_of(tables, entry.table.name) == Need::key_blocks;
  }
  shapes_.clear();
  save();
}

void Capture::release(const Entry& entry) {
  const auto name = QualifiedName(entry.table.name).sql();
  if (connection_.any("SELECT FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname "
                      "= 'packmule' AND prrelid = to_regclass($1)",
                      {name}))
    connection_.query("ALTER PUBLICATION packmule DROP TABLE ONLY " + name);
  for (const auto& [relation, clause, first_name] : entry.former) {
    for (const Cells& part : connection_.query(
             "SELECT oid::regclass FROM pg_class WHERE oid = $1 AND relreplident = 'f'", {relation})) {
      const auto give = [&](const std::string& identity) {
        connection_.query(fmt::format("ALTER TABLE ONLY {} REPLICA IDENTITY {}", part[0], identity));
      };
      if (connection_.attempt_anything([&, &former = clause] { give(former); }))
        give("DEFAULT");  // Its index has gone.
    }
  }
}

void Capture::release_all() {
  for (const Entry& entry : list_.entries) release(entry);
}

}  // namespace packmule::postgres
