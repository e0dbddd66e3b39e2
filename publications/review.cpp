#include "publications/review.hpp"

#include "model/text.hpp"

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
    uint64_t rows = 0;
    attempt("the WHERE is wrong", [&] {
      database_.filter(table_, {.where = published_.criteria.where});
      rows = database_.count(table_, published_.criteria.where);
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

  void check_what_is_left_out() {
    const auto visible = visible_columns(published_, table_);
    for (ColumnIndex i = 0; i < table_.width(); ++i) {
      const Column& column = table_.columns[i];
      if (std::ranges::find(visible, i) != visible.end()) continue;
      if (i < table_.key_width) {
        fault(fmt::format("columns leaves out {}, which is part of the key", column.name));
      } else if (column.required && published_.direction != Direction::down) {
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

std::vector<uint64_t> review(Publication& publication, Database& database, std::vector<std::string>& faults) {
  std::vector<uint64_t> rows;
  std::vector<std::string> seen;
  for (PublishedTable& published : publication.tables) {
    const auto description = database.describe(published.name);
    rows.push_back(0);
    if (!description) {
      faults.push_back(fmt::format("{}: there is no such table", published.name));
    } else if (!description->obstacle.empty()) {
      faults.push_back(fmt::format("{}: {}", published.name, description->obstacle));
    } else if (std::ranges::find(seen, description->table.name) != seen.end()) {
      faults.push_back(fmt::format("{}: it is named twice", published.name));
    } else {
      seen.push_back(description->table.name);
      rows.back() = TableReview(published, description->table, database, faults).run();
    }
  }
  if (publication.tables.empty() && faults.empty()) faults.emplace_back("it has no table");
  return rows;
}

}  // namespace packmule
