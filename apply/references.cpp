#include "apply/references.hpp"

namespace packmule {

bool References::mend() {
  written_.clear();
  const bool is_sequel = bench_.found.size() > 0;
  for (const BrokenReference& broken : bench_.transaction.broken_references()) {
    const auto root = root_of(*broken.table, broken.key[0]);
    const Offence* stays = broken.has_action && broken.referrer != nullptr
                               ? bench_.left_out.find(*broken.referrer, broken.images[0])
                               : nullptr;
    if (stays != nullptr) {
      // The child had moved that row out of the action's way, by a change that is left out.
      bench_.found.add(root, {broken.reason, stays->advice, stays->is_trespass});
    } else if (broken.has_action &&
               (broken.referrer == nullptr || !may_write_(*broken.referrer, broken.images[0]))) {
      bench_.found.add(root, {.reason = broken.reason, .is_trespass = true});
    } else if (broken.has_action && can_act(broken)) {
      act(broken);
    } else {
      bench_.found.add(root,
                       {.reason = broken.reason,
                        .advice = "Add the row that is referred to, or change the one that refers to it",
                        .is_sequel = is_sequel});
    }
  }
  return !written_.empty();
}

std::string References::root_of(const Table& table, Row row) const {
  const auto key = packed_key(table, row);
  const auto root = roots_.find(key);
  return root == roots_.end() ? key : root->second;
}

/// Not if the action changes nothing, as when a default is the value that has gone, or leaves no key or a
/// taken one.
bool References::can_act(const BrokenReference& broken) const {
  const Table& table = *broken.referrer;
  const Row mended = broken.images[1];
  if (!exists(mended)) return true;
  if (same(table.key(broken.images[0]), table.key(mended))) return !same(broken.images[0], mended);
  bool is_free = std::ranges::find(table.key(mended), Value::null()) == table.key(mended).end();
  Rows key(table.key_width);
  key.add(table.key(mended));
  bench_.transaction.fetch(table, key,
                           [&](size_t, const Rows& there) { is_free = is_free && !exists(there[0]); });
  return is_free;
}

void References::act(const BrokenReference& broken) {
  const Table& table = *broken.referrer;
  const Row current = broken.images[0];
  const Row mended = broken.images[1];
  if (!written_.insert(packed_key(table, current)).second) return;
  bench_.log_conflict(table, conflict_kind::cascaded, {}, current, mended);
  const auto root = root_of(*broken.table, broken.key[0]);
  const bool moves = exists(mended) && !same(table.key(current), table.key(mended));
  write(table, current, moves ? Row() : mended, root);
  if (moves) write(table, {}, mended, root);
}

void References::write(const Table& table, Row current, Row result, const std::string& root) {
  const Row key = exists(current) ? current : result;
  roots_.try_emplace(packed_key(table, key), root);
  bench_.transaction.log(entry_before(table, key, current, {}));
  write_row(bench_.transaction, table, current, result, {});
}

}  // namespace packmule
