#include "apply/whole_table.hpp"

#include "model/packing.hpp"

namespace packmule {

void WholeTable::list(const Changes& changes) {
  for (size_t i = 0; i < changes.size(); ++i) listed_.add(packed_key(table_, changes.after[i]), {});
}

void WholeTable::each_unlisted(Transaction& transaction, const std::function<void(Changes&)>& visit) {
  transaction.read_table(table_, [&](const Rows& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (covers_ && !covers_(rows[i])) continue;
      const auto key = packed_key(table_, rows[i]);
      if (!listed_.has(key)) unlisted_.add(key, packed(table_.key(rows[i])));
    }
  });
  Changes absences;
  absences.reset(table_.width());
  const auto flush = [&] {
    if (absences.size() > 0) visit(absences);
    absences.reset(table_.width());
  };
  unlisted_.each([&](Bytes, Bytes key) {
    absences.actions.push_back(Action::erase);
    unpack_into(absences.after, key);
    absences.before.add();
    if (absences.after.full()) flush();
  });
  flush();
}

}  // namespace packmule
