#include "databases/sqlite/triggers.hpp"

#include <set>

#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

class TriggerWriter {
 public:
  explicit TriggerWriter(const Shape& shape) : shape_(shape), key_width_(shape.table.key_width) {}

  std::vector<Trigger> all() const {
    const size_t width = shape_.table.width();
    const auto new_key = log_row(Before::absent, key_width_, "NEW.");
    const auto old_key_goes =
        fmt::format("{} SELECT {}, {} WHERE {};", log_insert(width), code(Before::present),
                    shape_.column_list(width, "OLD."), key_changes());
    return {
        make("before_insert", "BEFORE INSERT", "", log_collisions(false)),
        make("after_insert", "AFTER INSERT", "", new_key),
        make("before_update", "BEFORE UPDATE", "", log_row(Before::updated, width, "OLD.")),
        make("before_move", "BEFORE UPDATE" + of_inputs(shape_.schema.uniques), "",
             old_key_goes + log_collisions(true)),
        make("after_move", "AFTER UPDATE" + of_inputs({shape_.key_index}), " WHEN " + key_changes(), new_key),
        make("before_delete", "BEFORE DELETE", "", log_row(Before::present, width, "OLD.")),
    };
  }

 private:
  Trigger make(std::string_view role, const std::string& event, const std::string& when,
               const std::string& body) const {
    auto name = fmt::format("packmule_{}_{}", shape_.table.id.value, role);
    return {name, fmt::format("CREATE TRIGGER {} {} ON {}{} BEGIN {} END", name, event,
                              quote(shape_.table.name), when, body)};
  }

  int64_t code(Before before) const { return log_code(shape_.table.id, before); }

  std::string log_row(Before before, size_t width, std::string_view row) const {
    return fmt::format("{} VALUES ({}, {});", log_insert(width), code(before),
                       shape_.column_list(width, row));
  }

  std::string key_changes() const {
    return list(key_width_, " OR ", [&](size_t i) {
      auto test = fmt::format("OLD.{0} IS NOT NEW.{0} COLLATE BINARY", shape_.column(i));
      if (shape_.columns[i].affinity != Affinity::none) return test;
      return test + fmt::format(" OR typeof(OLD.{0}) <> typeof(NEW.{0})", shape_.column(i));
    });
  }

  bool depends_on_generated(const std::vector<UniqueIndex>& indexes) const {
    const auto generated = [&](const std::string& name) {
      return shape_.schema.find(name)->column.generated;
    };
    return std::ranges::any_of(
        indexes, [&](const auto& index) { return std::ranges::any_of(shape_.inputs_of(index), generated); });
  }

  /// Limits a trigger to the statements that can move a row in these indexes, so that others pay nothing for
  /// it.
  std::string of_inputs(const std::vector<UniqueIndex>& indexes) const {
    if (depends_on_generated(indexes)) return "";
    std::set<std::string> names = {"rowid", "_rowid_", "oid"};
    for (const UniqueIndex& index : indexes) {
      for (const auto& input : shape_.inputs_of(index)) names.insert(quote(input));
    }
    return " OF " + join({names.begin(), names.end()}, ", ");
  }

  /// Under REPLACE, a NULL for a NOT NULL column becomes the default after the trigger has seen it.
  std::string new_value(const std::string& name) const {
    const ColumnSchema& column = *shape_.schema.find(name);
    if (!column.not_null || column.default_value.empty()) return "NEW." + quote(name);
    const auto written = lex(column.default_value);
    const bool is_bare_word =
        written.size() == 1 && written[0].text[0] > '9';  // DEFAULT x means the text 'x'.
    if (is_bare_word || column.default_value.starts_with('"')) return "NEW." + quote(name);
    return fmt::format("coalesce(NEW.{}, ({}\n))", quote(name), column.default_value);
  }

  std::string log_collisions(bool updating) const {
    std::vector<std::string> tests;
    for (const UniqueIndex& index : shape_.schema.uniques) {
      tests.push_back(shape_.collides(index, [&](const std::string& name) { return new_value(name); }));
    }
    if (const auto& rowid = shape_.schema.hidden_rowid; !rowid.empty())
      tests.push_back(rowid + " = NEW." + rowid);

    const auto itself = shape_.has_key([&](size_t i) { return "OLD." + shape_.column(i); });
    std::string body;
    // A generated column of NEW is computed from only those columns that the trigger mentions.
    if (updating && depends_on_generated(shape_.schema.uniques)) {
      body = fmt::format(" SELECT {};", shape_.column_list(shape_.table.width(), "NEW."));
    }
    for (const auto& test : tests) {
      body += fmt::format(" {} SELECT {}, {} FROM {} WHERE {}{};", log_insert(shape_.table.width()),
                          code(Before::present), shape_.column_list(), quote(shape_.table.name), test,
                          updating ? " AND (" + itself + ") IS NOT 1" : "");
    }
    return body;
  }

  const Shape& shape_;
  size_t key_width_;
};

}  // namespace

std::vector<Trigger> capture_triggers(const Shape& shape) {
  if (!shape.table.is_only_watched()) return TriggerWriter(shape).all();
  // An apply takes these for the user's own, so they also tell of what the user's triggers write meanwhile.
  std::vector<Trigger> triggers;
  for (const char* event : {"insert", "update", "delete"}) {
    const auto name = fmt::format("packmule_watch_{}_{}", shape.table.id.value, event);
    triggers.push_back(
        {name, fmt::format(
                   "CREATE TRIGGER {} AFTER {} ON {} BEGIN INSERT INTO packmule_log (what) VALUES ({}); END",
                   name, event, quote(shape.table.name), log_code(shape.table.id, Before::absent))});
  }
  return triggers;
}

std::vector<Trigger> lifted_triggers(const Table& table) {
  std::vector<Trigger> triggers;
  const auto columns = list(table.width(), "", [&](size_t i) { return quote(table.columns[i].name) + ", "; });
  for (const std::string_view event : {"insert", "update", "delete"}) {
    const auto name = fmt::format("packmule_{}_lifted_{}", table.id.value, event);
    triggers.push_back(
        {name,
         fmt::format(
             "CREATE TRIGGER {} AFTER {}{} ON {} BEGIN INSERT INTO packmule_log (what) VALUES ({}); END",
             name, event, event == "update" ? " OF " + columns + "rowid, _rowid_, oid" : "",
             quote(table.name), gap_code(table.id))});
  }
  return triggers;
}

std::vector<std::string> columns_named_by(TableId table, const std::map<std::string, std::string>& triggers) {
  std::vector<std::string> names;
  if (const auto usual = triggers.find(fmt::format("packmule_{}_before_delete", table.value));
      usual != triggers.end()) {
    const auto words = lex(usual->second);
    for (size_t i = 2; i < words.size(); ++i) {
      if (words[i - 2].is("OLD") && words[i - 1].is(".")) names.push_back(words[i].name());
    }
  } else if (const auto lifted = triggers.find(fmt::format("packmule_{}_lifted_update", table.value));
             lifted != triggers.end()) {
    const auto words = lex(lifted->second);
    for (size_t i = find_outside(words, "OF") + 1; i < words.size() && !words[i].is("rowid"); i += 2)
      names.push_back(words[i].name());
  }
  return names;
}

void rehearse_triggers(const Shape& shape) {
  if (shape.table.is_only_watched()) return;
  Connection stage(":memory:", true, {});
  stage.execute(
      fmt::format("CREATE TABLE packmule_log (what, {})", list(shape.table.width(), ", ", log_column)));
  stage.execute(shape.schema.sql);
  for (const IndexText& index : shape.schema.indexes) stage.execute(index.sql);
  for (const Trigger& trigger : capture_triggers(shape)) stage.execute(trigger.sql);
  stage.query(fmt::format("INSERT INTO {} DEFAULT VALUES", shape.name()));
  stage.query(fmt::format("UPDATE {} SET {} = NULL", shape.name(), shape.column(0)));
  stage.query(fmt::format("DELETE FROM {}", shape.name()));
}

}  // namespace packmule::sqlite
