#include "databases/sqlite/writer.hpp"

#include "databases/sqlite/sql_text.hpp"

namespace packmule::sqlite {
namespace {

constexpr size_t most_statements = 256;

}  // namespace

Writer::Writer(Connection& connection, const Shape& shape, std::string target, bool watched)
    : connection_(connection),
      shape_(shape),
      target_(std::move(target)),
      on_conflict_(watched ? shape.abort_on_conflict() : "OR FAIL"),  // FAIL needs no statement journal.
      group_size_(std::clamp<size_t>(1024 / shape.table.width(), 1, 64)) {}

std::string Writer::sql_for(Verb verb, const std::vector<size_t>& columns) const {
  const size_t key_width = shape_.table.key_width;
  if (verb == Verb::erase) return fmt::format("DELETE FROM {} WHERE {}", target_, shape_.has_bound_key());
  if (verb == Verb::update) {
    const size_t first =
        columns.size() > key_width ? key_width : 0;  // A row that is all key is set to itself.
    const auto assign = [&](size_t i) {
      return fmt::format("{} = ?{}", shape_.column(columns[first + i]), first + i + 1);
    };
    return fmt::format("UPDATE {} {} SET {} WHERE {}", on_conflict_, target_,
                       list(columns.size() - first, ", ", assign), shape_.has_bound_key());
  }
  auto row = "(" + list(columns.size(), ", ", [](size_t) { return "?"; }) + ")";
  return fmt::format("INSERT {} INTO {} ({}) VALUES {}", on_conflict_, target_,
                     list(columns.size(), ", ", [&](size_t i) { return shape_.column(columns[i]); }),
                     list(verb == Verb::insert_group ? group_size_ : 1, ", ", [&](size_t) { return row; }));
}

Writer::Prepared& Writer::prepare(Verb verb, Row row) {
  signature_.resize(row.size() + 1);
  for (size_t i = 0; i < row.size(); ++i)
    signature_[i] = row[i].present() && !shape_.table.columns[i].generated ? 1 : 0;
  signature_.back() = static_cast<char>(verb);
  if (const auto found = prepared_.find(signature_); found != prepared_.end()) return found->second;

  if (prepared_.size() >= most_statements) prepared_.clear();
  std::vector<size_t> columns;
  for (size_t i = 0; i < row.size(); ++i) {
    if (signature_[i] != 0) columns.push_back(i);
  }
  return prepared_.emplace(signature_, Prepared{{connection_, sql_for(verb, columns)}, columns})
      .first->second;
}

bool Writer::run(Prepared& prepared, std::span<const Row> rows) {
  int parameter = 0;
  for (const Row row : rows) {
    for (const size_t column : prepared.columns) prepared.statement.bind(++parameter, row[column]);
  }
  return prepared.statement.try_run();
}

bool Writer::insert(std::span<const Row> rows) {
  if (rows.size() == group_size_) return run(prepare(Verb::insert_group, rows[0]), rows);
  return std::ranges::all_of(rows,
                             [&](const Row& row) { return run(prepare(Verb::insert_one, row), {&row, 1}); });
}

Writer::Updated Writer::update(Row row) {
  if (!run(prepare(Verb::update, row), {&row, 1})) return Updated::refused;
  return sqlite3_changes(connection_.handle()) > 0 ? Updated::done : Updated::no_such_row;
}

void Writer::erase(Row row) {
  const Row key = shape_.table.key(row);
  if (!run(prepare(Verb::erase, key), {&key, 1})) throw connection_.error();
}

}  // namespace packmule::sqlite
