#include "apply/rekeyed.hpp"

#include "model/packing.hpp"

namespace packmule {

Changes Rekeyed::set_aside(const Table& table, const Changes& changes, std::vector<Fitting>& fittings,
                           const Provenance& from) {
  if (!sorter_) sorter_.emplace(spill_folder_, 16U << 20);
  provenances_[table.id] = from;
  Changes others;
  others.reset(table.width());
  for (size_t i = 0; i < changes.size(); ++i) {
    const Change change = changes[i];
    if (fittings[i].moves_key) {
      sorter_->add(packed_key(table, change.after),
                   to_bytes(change.action) + to_bytes(packed(change.after)) + packed(change.before));
    } else {
      others.add_borrowed(change);
    }
  }
  std::erase_if(fittings, [](const Fitting& fitting) { return fitting.moves_key; });
  return others;
}

void Rekeyed::take_all(const std::function<void(TableId, Changes&, const Provenance&)>& visit) {
  if (!sorter_) return;
  Changes changes;
  Bytes last_key;
  const auto flush = [&] { visit(table_of_key(last_key), changes, provenances_.at(table_of_key(last_key))); };
  sorter_->each([&](Bytes key, Bytes value) {
    if (last_key.empty() || key == last_key || table_of_key(key) != table_of_key(last_key) ||
        changes.after.full()) {
      if (!last_key.empty()) flush();
      changes.reset(provenances_.at(table_of_key(key)).kinds.size());
    }
    last_key = key;
    ByteReader in(value);
    changes.actions.push_back(in.take<Action>());
    unpack_into(changes.after, in.take<Bytes>());
    unpack_into(changes.before, in.rest());
  });
  flush();
  sorter_.reset();
}

}  // namespace packmule
