#include "links/retelling.hpp"

#include <utility>

namespace packmule {

void Retelling::send_again(const MadeBatch& batch, const Replay& replay) {
  out_.mark(ChunkKind::replay, {}, to_bytes(replay));
  for (BodyReader body(store_, tape_of(batch.body), batch.header.size, decoder_); body.next();)
    out_.copy(body.whole_chunk());
}

void Retelling::name_rows(const Tape& tape, const BatchHeader& lost, std::set<TableId>& wholes) {
  out_.mark(ChunkKind::news, {}, to_bytes(lost.id.token));
  for (BodyReader body(store_, tape, lost.size, decoder_); body.next();) {
    const auto mapping = mappings_.find(body.header().table);
    if (mapping == mappings_.end()) continue;
    if (body.header().kind == ChunkKind::whole_begins) wholes.insert(mapping->first);
    if (body.header().kind != ChunkKind::changes) continue;
    body.read(chunk_);
    const size_t key_width = catalog_.find(mapping->second.table)->key_width;
    if (chunk_.key_width != key_width) continue;
    out_.start(mapping->second.only([&](size_t i) { return i < key_width; }), key_width);
    for (size_t i = 0; i < chunk_.changes.size(); ++i) {
      const Action action = chunk_.changes.actions[i];
      const Row key = chunk_.changes.after[i].first(key_width);
      out_.add({action == Action::insert || takes_row_away(action) ? action : Action::ask, {}, key}, key);
    }
  }
  out_.flush();
}

void Retelling::send_to_log(const Tape& tape, const BatchHeader& batch, const Choice& is_wanted) {
  bool is_in_rows = batch.errand == Errand::none;
  bool has_begun = false;
  for (BodyReader body(store_, tape, batch.size, decoder_); body.next();) {
    const ChunkKind kind = body.header().kind;
    if (kind == ChunkKind::ranges || kind == ChunkKind::replay) is_in_rows = kind == ChunkKind::ranges;
    const auto mapping = mappings_.find(body.header().table);
    if (kind != ChunkKind::changes || !is_in_rows || mapping == mappings_.end()) continue;
    const Table& table = *catalog_.find(mapping->second.table);
    const std::vector<Value> untold(table.width());
    body.read(chunk_);
    if (chunk_.key_width != table.key_width) continue;
    widen(chunk_, mapping->second, table);
    out_.start(mapping->second, table.key_width);
    view_.fetch(table, chunk_.changes.after, [&](size_t first, const Rows& current) {
      for (size_t i = 0; i < current.size(); ++i) {
        const Change change = chunk_.changes[first + i];
        if (!is_wanted(change, current[i])) continue;
        if (!std::exchange(has_begun, true))
          out_.mark(ChunkKind::replay, {}, to_bytes(Replay{.is_disowned = true}));
        out_.add({change.action, change.before.empty() ? Row(untold) : change.before, change.after},
                 table.key(change.after));
      }
    });
  }
  out_.flush();
}

void Retelling::send_values_to_log(const Table& table, const Mapping& columns) {
  const std::vector<Value> untold(table.width());
  out_.start(columns, table.key_width);
  out_.mark(ChunkKind::replay, {}, to_bytes(Replay{.is_disowned = true}));
  view_.read_table(table, [&](const Rows& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto is_set = [&](ColumnIndex column) {
        return column >= table.key_width && rows[i][column] != Value::null();
      };
      if (std::ranges::any_of(columns.columns, is_set))
        out_.add({Action::update, untold, rows[i]}, table.key(rows[i]));
    }
  });
  out_.flush();
}

}  // namespace packmule
