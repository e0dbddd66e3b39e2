#include "publications/review.hpp"

#include "model/text.hpp"
#include "publications/relations.hpp"

namespace packmule {
namespace {

class TableReview {
 public:
  TableReview(PublishedTable& published, const Table& table, Database& database,
              std::vector<std::string>& faults)
      : published_(published), table_(table), database_(database), faults_(faults) {}

  uint64_t run() {
    published_.name = table_.name;
    if (!published_.criteria.subscribe_by.empty())
      name_exactly(published_.criteria.subscribe_by, "subscribe_by");
    for (auto& column : published_.columns) name_exactly(column, "columns");
    if (!published_.columns.empty()) check_what_is_left_out();
    for (ColumnRule& rule : published_.rules) check_rule(rule);
    uint64_t rows = 0;
    attempt("the WHERE is wrong", [&] {
      Criteria& criteria = published_.criteria;
      criteria.reads =
          criteria.where.empty() ? std::vector<std::string>() : database_.check_where(table_, criteria.where);
      rows = database_.count(table_, criteria.where);
    });
    return rows;
  }

 private:
  void name_exactly(std::string& column, std::string_view key) {
    if (const auto index = table_.find(column)) {
      column = table_.columns[*index].name;
    } else {
      fault(fmt::format("{} names {}, but there is no such column", key, column));
    }
  }

  void check_rule(ColumnRule& given) {
    const auto visible = visible_columns(published_, table_);
    for (std::string* column : {&given.column, &given.rule.clock}) {
      if (column->empty()) continue;
      name_exactly(*column, "resolve");
      const auto index = table_.find(*column);
      if (index && (*index < table_.key_width || table_.columns[*index].generated ||
                    !std::ranges::contains(visible, *index))) {
        fault(fmt::format(
            "resolve names {}, which is part of the key, generated or left out, so no child changes it",
            *column));
      }
    }
    const auto is_for_it = [&](const ColumnRule& other) {
      return &other < &given && other.column == given.column;
    };
    if (std::ranges::any_of(published_.rules, is_for_it))
      fault(fmt::format("resolve has two rules for {}", given.column.empty() ? "the table" : given.column));
  }

  void check_what_is_left_out() {
    const auto visible = visible_columns(published_, table_);
    for (ColumnIndex i = 0; i < table_.width(); ++i) {
      const Column& column = table_.columns[i];
      if (std::ranges::contains(published_.columns, column.name)) continue;
      if (i < table_.key_width) {
        fault(fmt::format("columns leaves out {}, which is part of the key", column.name));
      } else if (column.required && published_.terms.direction != Direction::down) {
        fault(fmt::format(
            "columns leaves out {}, which is required and has no default, so no child could insert a row; "
            "list it, or set direction to \"down\"",
            column.name));
      }
    }
    attempt("columns", [&] { database_.blueprint(table_, visible, {}); });
  }

  void attempt(std::string_view subject, const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      if (error.remedy() == Remedy::try_later) throw;
      fault(error.about(subject).what());
    }
  }

  void fault(const std::string& what) { faults_.push_back(fmt::format("{}: {}", table_.name, what)); }

  PublishedTable& published_;
  const Table& table_;
  Database& database_;
  std::vector<std::string>& faults_;
};

}  // namespace

std::string no_key_blocks(const std::string& table, std::string_view cause) {
  return fmt::format(R"({}: {}; if the application makes keys unique itself, set keys = "application")",
                     table, cause);
}

std::vector<Finding> review(Publication& publication, Database& database, std::vector<std::string>& faults) {
  std::vector<Finding> findings;
  std::vector<std::string> seen;
  for (PublishedTable& published : publication.tables) {
    const auto description = database.describe(published.name);
    Finding& finding = findings.emplace_back();
    if (!description) {
      faults.push_back(fmt::format("{}: there is no such table", published.name));
    } else if (!description->obstacle.empty()) {
      faults.push_back(fmt::format("{}: {}", published.name, description->obstacle));
    } else if (std::ranges::contains(seen, description->table.name)) {
      faults.push_back(fmt::format("{}: it is named twice", published.name));
    } else {
      seen.push_back(description->table.name);
      finding.rows = TableReview(published, description->table, database, faults).run();
      finding.key_blocks =
          description->generates_keys && published.terms.wants_key_blocks() && !description->is_provided;
      if (!finding.key_blocks) continue;
      finding.alteration = description->alteration;
      finding.narrow_columns = description->narrow_columns;
      if (!description->key_obstacle.empty())
        faults.push_back(no_key_blocks(published.name, description->key_obstacle));
    }
  }
  if (seen.size() == publication.tables.size()) review_relations(publication, database, faults);
  if (publication.tables.empty() && faults.empty()) faults.emplace_back("it has no table");
  return findings;
}

}  // namespace packmule
