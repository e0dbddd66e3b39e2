#include "databases/postgres/foreign_keys.hpp"

#include <fmt/core.h>

#include "databases/postgres/values.hpp"
#include "databases/postgres/views.hpp"
#include "databases/sql.hpp"
#include "model/packing.hpp"

namespace packmule::postgres {
namespace {

constexpr size_t most_at_once = 10'000;

bool touches(Row row, const std::vector<bool>& columns, const Table& table) {
  for (size_t i = table.key_width; i < row.size(); ++i) {
    if (columns[i] && (row[i].present() || table.columns[i].generated)) return true;
  }
  return false;
}

std::string each_column(const std::vector<std::string>& columns, std::string_view separator,
                        std::string_view pattern) {
  return list(columns.size(), separator,
              [&](size_t i) { return fmt::format(fmt::runtime(pattern), quote(columns[i])); });
}

/// What the key's action makes of one of the referring columns.
std::string mended(const Reference& reference, const Shape& referrer, size_t part, bool is_delete) {
  const std::string& name = reference.key.columns[part];
  const ColumnSchema& column = *referrer.schema.find(name);
  const Reaction reaction = is_delete ? reference.key.on_delete : reference.key.on_update;
  const auto& to_set = reference.columns_to_set;
  std::string value =
      reaction == Reaction::set_default && !column.expression.empty() ? column.expression : "NULL";
  if (reaction == Reaction::cascade) value = "written." + quote(reference.key.target_columns[part]);
  if (is_delete && !to_set.empty() && !std::ranges::contains(to_set, name)) value = "referrer." + quote(name);
  return fmt::format("({})::{}", value, column.base_type);
}

}  // namespace

ForeignKeys::ForeignKeys(Connection& connection, Capture& capture, const Shape& shape)
    : connection_(connection),
      capture_(capture),
      shape_(shape),
      references_(read_references(connection, shape.schema.id)) {
  std::vector<std::string> referred_to;
  for (size_t i = 0; i < references_.size(); ++i) {
    const ForeignKey& key = references_[i].key;
    if (references_[i].is_outgoing) outgoing_.push_back({i, columns_named(key.columns)});
    if (references_[i].is_incoming)
      referred_to.insert(referred_to.end(), key.target_columns.begin(), key.target_columns.end());
  }
  is_referred_to_ = columns_named(referred_to);
}

std::vector<bool> ForeignKeys::columns_named(const std::vector<std::string>& names) const {
  std::vector<bool> columns(shape_.table.width());
  for (const auto& name : names) {
    if (const auto index = shape_.table.find(name)) columns[*index] = true;
  }
  return columns;
}

void ForeignKeys::watch(const Changes& changes, OpenTable& open_table) {
  const Table& table = shape_.table;
  const auto keys_touching = [&](const std::vector<bool>& columns, bool of_leaving_rows) {
    Rows keys(table.key_width);
    for (size_t i = 0; i < changes.size(); ++i) {
      const auto [action, row, old] = changes[i];
      if (action == Action::update ? touches(row, columns, table) : takes_row_away(action) == of_leaving_rows)
        keys.add(table.key(row));
    }
    return keys;
  };
  for (Outgoing& key : outgoing_) keep(keys_touching(key.columns, false), key.written);
  if (std::ranges::none_of(references_, &Reference::is_incoming)) return;
  const Rows leaving = keys_touching(is_referred_to_, true);
  if (std::find(is_referred_to_.begin() + static_cast<ptrdiff_t>(table.key_width), is_referred_to_.end(),
                true) == is_referred_to_.end())
    return keep(leaving, former_);
  open_table.fetch(leaving, [&](size_t, const Rows& rows) { keep(rows, former_); });
}

void ForeignKeys::keep(const Rows& rows, Suspects& suspects) const {
  const Table& table = shape_.table;
  std::vector<Value> kept(table.width());
  if (!rows.empty() && (suspects.empty() || suspects.back().size() > (64U << 10))) suspects.emplace_back();
  for (const Row row : all_rows(rows)) {
    for (size_t i = 0; i < row.size(); ++i)
      kept[i] = i < table.key_width || is_referred_to_[i] ? row[i] : Value();
    if (exists(row)) suspects.back() += to_bytes(packed(Row(kept).first(row.size())));
  }
}

void ForeignKeys::find_broken(std::vector<BrokenReference>& broken) {
  if (!former_.empty()) {
    prefer_indexes(connection_, false);  // A referring column may have none.
    search(former_, broken, [&](const auto& rows) {
      for (const Reference& reference : references_) {
        if (reference.is_incoming) find_missed(reference, rows, broken);
      }
    });
    prefer_indexes(connection_);
  }
  for (Outgoing& key : outgoing_)
    search(key.written, broken,
           [&](const auto& rows) { find_orphans(references_[key.reference], rows, broken); });
}

void ForeignKeys::search(Suspects& suspects, const std::vector<BrokenReference>& broken,
                         const std::function<void(const std::vector<Row>&)>& step) {
  std::erase_if(suspects, [&](const std::string& some) {
    const size_t known = broken.size();
    if (known >= most_at_once) return false;
    Rows rows(shape_.table.width());
    for (ByteReader in(some); !in.rest().empty();) unpack_into(rows, in.take<Bytes>());
    if (!rows.empty()) step(all_rows(rows));
    return broken.size() == known;
  });
}

void ForeignKeys::find_orphans(const Reference& reference, const std::vector<Row>& keys,
                               std::vector<BrokenReference>& broken) {
  const ForeignKey& key = reference.key;
  const auto set = RowSet::of_keys(shape_, keys);
  const auto matches = list(key.columns.size(), " AND ", [&](size_t i) {
    return fmt::format("target.{} = written.{}", quote(key.target_columns[i]), quote(key.columns[i]));
  });
  const auto sql = fmt::format(
      "SELECT given.n FROM {} JOIN {} AS written ON {} WHERE pg_catalog.num_nonnulls({}) >= {} AND NOT "
      "EXISTS (SELECT FROM {} AS target WHERE {} FOR KEY SHARE)",
      set.source(), reference.referrer_sql, set.has_key("written"),
      each_column(key.columns, ", ", "written.{}"), reference.matches_full ? 1 : key.columns.size(),
      reference.target_sql, matches);
  for (const Cells& orphan : connection_.query(sql, set.parameters()))
    add(keys[orphan.id(0)], broken).reason +=
        fmt::format("{} refers to no row of {}", name_of(keys[orphan.id(0)]), key.target);
}

const Shape* ForeignKeys::captured_referrer(const Reference& reference) {
  const Table* table = capture_.table_named(reference.referrer);
  const auto is_captured = [&](const std::string& column) { return table->find(column).has_value(); };
  return table != nullptr && table->name == reference.referrer &&
                 std::ranges::all_of(reference.key.columns, is_captured)
             ? capture_.find(table->id)
             : nullptr;
}

void ForeignKeys::find_missed(const Reference& reference, const std::vector<Row>& former,
                              std::vector<BrokenReference>& broken) {
  const ForeignKey& key = reference.key;
  const size_t parts = key.columns.size();
  if (!std::ranges::all_of(key.target_columns,
                           [&](const auto& name) { return shape_.table.find(name).has_value(); }))
    return;
  const RowSet set(shape_, former, first_columns(shape_.table.width()));
  const auto has_old_value = [&](std::string_view alias, const std::vector<std::string>& columns) {
    return list(parts, " AND ", [&](size_t i) {
      return fmt::format("{}.{} = {}", alias, quote(columns[i]),
                         set.value(*shape_.table.find(key.target_columns[i])));
    });
  };
  const Shape* referrer = captured_referrer(reference);
  const size_t width = referrer == nullptr ? 0 : referrer->table.width();
  const auto is_gone = fmt::format("written.{} IS NULL", shape_.column(0));
  const auto images =
      referrer == nullptr
          ? "NULL"
          : referrer->column_list(width, "referrer.") + ", " + list(parts, ", ", [&](size_t i) {
              return fmt::format("CASE WHEN {} THEN {} ELSE {} END", is_gone,
                                 mended(reference, *referrer, i, true),
                                 mended(reference, *referrer, i, false));
            });
  const auto sql = fmt::format(
      "SELECT given.n, {}, {} FROM {} JOIN {} AS referrer ON {} LEFT JOIN {} AS written ON {} WHERE NOT "
      "EXISTS (SELECT FROM {} AS target WHERE {}) LIMIT {}{}",
      is_gone, images, set.source(), reference.referrer_sql, has_old_value("referrer", key.columns),
      shape_.own_rows(), set.has_key("written"), reference.target_sql,
      has_old_value("target", key.target_columns), most_at_once,
      referrer == nullptr ? "" : " FOR NO KEY UPDATE OF referrer");
  for (const Cells& missed : connection_.query(sql, set.parameters())) {
    BrokenReference& added = add(former[missed.id(0)], broken);
    added.reason += fmt::format("{} still refers to {}", reference.referrer, name_of(former[missed.id(0)]));
    const Reaction reaction = missed.is_true(1) ? key.on_delete : key.on_update;
    added.has_action = reaction != Reaction::none;
    if (referrer == nullptr) continue;
    added.referrer = &referrer->table;
    added.images.reset(width, 2);
    referrer->read(missed, 2, added.images, added.images.edit(0));
    if (missed.is_true(1) && reaction == Reaction::cascade) continue;
    std::ranges::copy(added.images[0], added.images.edit(1).begin());
    for (size_t i = 0; i < parts; ++i) {
      const ColumnIndex column = *referrer->table.find(key.columns[i]);
      added.images.edit(1)[column] =
          kept_value(referrer->columns[column].column.kind, missed.bytes(2 + width + i), added.images);
    }
  }
}

BrokenReference& ForeignKeys::add(Row row, std::vector<BrokenReference>& broken) const {
  broken.push_back({&shape_.table, Rows(shape_.table.key_width), "FOREIGN KEY constraint failed: "});
  broken.back().key.add(shape_.table.key(row));
  return broken.back();
}

std::string ForeignKeys::name_of(Row row) const {
  return fmt::format("{} ({})", shape_.table.name, shape_.table.show_key(row));
}

}  // namespace packmule::postgres
