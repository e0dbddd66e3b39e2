#include "databases/sqlite/foreign_keys.hpp"

#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

constexpr size_t most_at_once = 10'000;

std::string logged_column(size_t index) { return "entry." + log_column(index); }

std::vector<std::string> referrers_of(Connection& connection, const std::string& table) {
  std::vector<std::string> names;
  auto referrer = connection.query(R"(
      SELECT DISTINCT m.name FROM main.sqlite_master AS m, pragma_foreign_key_list(m.name, 'main') AS k
      WHERE m.type = 'table' AND m.sql LIKE '%references%' AND k."table" = ? COLLATE NOCASE)",
                                   table);
  while (referrer.step()) names.push_back(referrer.text(0));
  return names;
}

class Search {
 public:
  Search(Connection& connection, const Shape& shape, int64_t start, std::vector<BrokenReference>& broken)
      : connection_(connection), shape_(shape), start_(start), broken_(broken) {}

  /// Rows that are new, or whose reference changed, and that refer to nothing.
  void find_orphans(const ForeignKey& key) {
    const auto before = logged(key.columns);
    if (before.empty() || !connection_.any("SELECT 1 FROM pragma_table_info(?, 'main')", key.target)) return;
    const size_t parts = key.columns.size();
    const auto ours = [&](size_t i) {
      return "+written." + quote(key.columns[i]);
    };  // The target's affinity rules.
    auto orphan = connection_.query(fmt::format(
        "SELECT {} FROM packmule_log AS entry CROSS JOIN {} AS written ON {} "
        "WHERE entry.entry > {} AND ({} OR {} AND ({})) AND {} AND NOT EXISTS (SELECT 1 FROM main.{} AS "
        "target WHERE {})",
        logged_key(), shape_.name(), shape_.has_key(logged_column, "written."), start_,
        log_has(shape_.table.id, Before::absent), log_has(shape_.table.id, Before::present),
        list(parts, " OR ", [&](size_t i) { return before[i] + " IS NOT " + ours(i); }),
        list(parts, " AND ", [&](size_t i) { return ours(i) + " IS NOT NULL"; }), quote(key.target),
        list(parts, " AND ",
             [&](size_t i) { return "target." + quote(key.target_columns[i]) + " = " + ours(i); })));
    while (broken_.size() < most_at_once && orphan.step()) {
      BrokenReference& broken = add(orphan);
      broken.reason += fmt::format("{} refers to no row of {}", name_of(broken), key.target);
    }
  }

  /// Rows that are gone, or whose value changed, while another still refers to them.
  void find_missed(const std::string& referrer, const Shape* captured, const ForeignKey& key) {
    const auto before = logged(key.target_columns);
    if (before.empty()) return;
    const auto has_old_value = [&](const std::string& alias, const std::vector<std::string>& columns) {
      return list(columns.size(), " AND ", [&](size_t i) {
        return fmt::format("{}.{} = {} COLLATE {}", alias, quote(columns[i]), before[i],
                           quote(shape_.schema.find(key.target_columns[i])->collation));
      });
    };
    // Where the referring column has no index, the join makes SQLite build one, once.
    auto missed = connection_.query(fmt::format(
        "SELECT {}, written.{} IS NULL{} FROM packmule_log AS entry CROSS JOIN main.{} AS referrer ON {} "
        "LEFT JOIN {} AS written ON {} "
        "WHERE entry.entry > {} AND {} AND NOT EXISTS (SELECT 1 FROM {} AS target WHERE {})",
        logged_key(), shape_.column(0), captured != nullptr ? both_images(*captured, key) : "",
        quote(referrer), has_old_value("referrer", key.columns), shape_.name(),
        shape_.has_key(logged_column, "written."), start_, log_has(shape_.table.id, Before::present),
        shape_.name(), has_old_value("target", key.target_columns)));
    while (broken_.size() < most_at_once && missed.step()) {
      BrokenReference& broken = add(missed);
      broken.reason += fmt::format("{} still refers to {}", referrer, name_of(broken));
      const bool was_deleted = missed.integer(static_cast<int>(shape_.table.key_width)) != 0;
      const Reaction reaction = was_deleted ? key.on_delete : key.on_update;
      broken.has_action = reaction != Reaction::none;
      if (captured != nullptr)
        read_images(missed, *captured, was_deleted && reaction == Reaction::cascade, broken);
    }
  }

 private:
  /// The log's columns for these of the table's, or none if one is not captured.
  std::vector<std::string> logged(const std::vector<std::string>& names) const {
    std::vector<std::string> columns;
    for (const auto& name : names) {
      const auto index = shape_.table.find(name);
      if (!index) return {};
      columns.push_back(logged_column(*index));
    }
    return columns;
  }

  std::string logged_key() const { return list(shape_.table.key_width, ", ", logged_column); }

  /// The referring row, and then what the key's action makes of each of its columns.
  std::string both_images(const Shape& referrer, const ForeignKey& key) const {
    const auto after = [&](Reaction reaction, size_t part) {
      const std::string& fallback = referrer.schema.find(key.columns[part])->default_value;
      if (reaction == Reaction::cascade) return "written." + quote(key.target_columns[part]);
      return reaction == Reaction::set_default && !fallback.empty() ? "(" + fallback + "\n)" : "NULL";
    };
    return ", " + referrer.column_list(referrer.table.width(), "referrer.") + ", " +
           list(key.columns.size(), ", ", [&](size_t part) {
             return fmt::format("{}, iif(written.{} IS NULL, {}, {})",
                                referrer.table.find(key.columns[part]).value_or(0), shape_.column(0),
                                after(key.on_delete, part), after(key.on_update, part));
           });
  }

  void read_images(const Statement& row, const Shape& referrer, bool deletes, BrokenReference& broken) const {
    const size_t width = referrer.table.width();
    auto column = static_cast<int>(shape_.table.key_width + 1);
    broken.referrer = &referrer.table;
    broken.images.reset(width, 2);
    for (Value& value : broken.images.edit(0)) value = broken.images.keep(row.value(column++));
    if (deletes) return;
    const auto mended = broken.images.edit(1);
    std::ranges::copy(broken.images[0], mended.begin());
    for (; column < row.width(); column += 2)
      mended[static_cast<size_t>(row.integer(column))] = broken.images.keep(row.value(column + 1));
  }

  BrokenReference& add(const Statement& row) {
    broken_.push_back({&shape_.table, Rows(shape_.table.key_width), "FOREIGN KEY constraint failed: "});
    row.copy_to(broken_.back().key, broken_.back().key.add());
    return broken_.back();
  }

  std::string name_of(const BrokenReference& broken) const {
    return fmt::format("{} ({})", shape_.table.name, shape_.table.show_key(broken.key[0]));
  }

  Connection& connection_;
  const Shape& shape_;
  int64_t start_;
  std::vector<BrokenReference>& broken_;
};

}  // namespace

void find_broken_references(Connection& connection, Capture& capture, const Shape& shape, int64_t start,
                            std::vector<BrokenReference>& broken) {
  Search search(connection, shape, start, broken);
  for (const auto& referrer : referrers_of(connection, shape.table.name)) {
    const auto table = capture.table_named(referrer);
    for (const ForeignKey& key : read_foreign_keys(connection, referrer)) {
      const auto is_captured = [&](const std::string& column) { return table && table->find(column); };
      const Shape* captured =
          std::ranges::all_of(key.columns, is_captured) ? capture.find(table->id) : nullptr;
      if (same_name(key.target, shape.table.name)) search.find_missed(referrer, captured, key);
    }
  }
  for (const ForeignKey& key : read_foreign_keys(connection, shape.table.name)) search.find_orphans(key);
}

}  // namespace packmule::sqlite
