#include "links/body_writer.hpp"

#include <utility>

namespace packmule {

void BodyWriter::define(const TableDefinition& definition) {
  stage_what_was_encoded();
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
  if (repeats_key) flush();  // A chunk names each row once.
  if (chunk_.full()) encode_aside();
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
  stage_what_was_encoded();
  if (chunk_.changes.size() == 0) return;
  press_->staging.append(body_, press_->encoder.encode(chunk_));
  take_changes();
}

Changes BodyWriter::take_changes() {
  Changes taken = std::exchange(chunk_.changes, {});
  chunk_.changes.reset(columns_.size());
  return taken;
}

void BodyWriter::encode_aside() {
  constexpr size_t too_large_to_hold_two = 16U << 20;
  if (memory() >= too_large_to_hold_two) return flush();
  if (press_->second_thread.valid()) press_->second_thread.wait();
  stage_what_was_encoded();
  ChangeChunk full{chunk_.table, chunk_.key_width, chunk_.column_ids, chunk_.kinds, take_changes()};
  encoded_ = press_->second_thread =
      std::async([&encoder = press_->second_encoder, full = std::move(full)] mutable {
        return encoder.encode(std::exchange(full, {}));
      });
}

void BodyWriter::stage_what_was_encoded() {
  if (encoded_.valid()) press_->staging.append(body_, std::exchange(encoded_, {}).get());
}

}  // namespace packmule
