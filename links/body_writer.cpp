#include "links/body_writer.hpp"

#include <utility>

namespace packmule {

void BodyWriter::define(const TableDefinition& definition) {
  press_->staging.append(body_, press_->encoder.encode(definition));
}

void BodyWriter::start(Mapping mapping, size_t key_width, const Rules& rules) {
  flush();
  columns_ = std::move(mapping.columns);
  with_old_value_.clear();
  for (const ColumnIndex column : columns_)
    with_old_value_.push_back(way_ == Way::up || rules[column].resolve == Resolve::add);
  if (std::ranges::count(with_old_value_, true) == 0) with_old_value_.clear();
  chunk_ = {mapping.sent_as, key_width, std::move(mapping.column_ids), std::move(mapping.kinds)};
  chunk_.changes.reset(columns_.size());
}

void BodyWriter::add(const Owed& owed, Row key) {
  if (!says_anything(owed, columns_)) return;
  const Rows& rows = chunk_.changes.after;
  const bool repeats_key =
      way_ == Way::up && !rows.empty() && same(rows[rows.size() - 1].first(key.size()), key);
  if (repeats_key || chunk_.full()) flush();  // A chunk names each row once.
  add_change(owed, key, columns_, with_old_value_, chunk_.changes);
}

void BodyWriter::mark(ChunkKind kind, TableId table, std::string record) {
  copy(press_->encoder.encode(kind, table, std::move(record)));
}

void BodyWriter::copy(std::string chunk) {
  flush();
  press_->staging.append(body_, std::move(chunk));
}

void BodyWriter::cut() {
  flush();
  if (body_.id) bodies_.push_back(std::exchange(body_, {}));
}

void BodyWriter::flush() {
  if (chunk_.changes.size() == 0) return;
  press_->staging.append(body_, press_->encoder.encode(chunk_));
  chunk_.changes = {};
  chunk_.changes.reset(columns_.size());
}

}  // namespace packmule
