#include "apply/misfits.hpp"

#include <fmt/core.h>

#include "model/packing.hpp"

namespace packmule {

std::vector<Fitting> Misfits::sort_out(const Table& table, Changes& changes, BatchNumber base) {
  Changes sent;
  sent.reset(table.width());
  for (size_t i = 0; i < changes.size(); ++i) {
    if (!waiting_.empty()) take_in_waiting(table, changes, i);
    sent.add_borrowed(changes[i]);
  }
  auto fittings = conform(bench_.transaction, table, changes.after);
  conform(bench_.transaction, table, changes.before);
  for (size_t i = 0; i < changes.size(); ++i) {
    const Fitting& fitting = fittings[i];
    const Action action = changes.actions[i];
    if (side_ == Side::parent && fitting.moves_key) bench_.log(table, sent.after[i], {}, base, true);
    if (side_ == Side::parent ? fitting.fit < Fit::misfit : fitting.fit < Fit::reread && !fitting.moves_key)
      continue;
    // A row whose key does not fit is not here to be taken away.
    if (!takes_row_away(action) && action != Action::ask) refuse(table, sent[i], fitting, base);
    changes.actions[i] = side_ == Side::parent ? Action::ask : Action::update;
    std::ranges::fill(changes.after.edit(i).subspan(table.key_width), Value());
    if (!changes.before.empty()) std::ranges::fill(changes.before.edit(i), Value());
  }
  return fittings;
}

void Misfits::take_in_waiting(const Table& table, Changes& changes, size_t index) {
  Action& action = changes.actions[index];
  if (action == Action::ask) return;
  const auto found = waiting_.extract(packed_key(table, changes.after[index]));
  if (!found) return;
  const Waiting& earlier = found.mapped();
  const auto old = unpack(changes.before.keep(earlier.before));
  for (size_t i = 0; i < old.size() && !changes.before.empty(); ++i) {
    if (old[i].present()) changes.before.edit(index)[i] = old[i];
  }
  if (action != Action::update) return;
  action = earlier.action;
  const auto values = unpack(changes.after.keep(earlier.after));
  for (size_t i = 0; i < values.size(); ++i) {
    if (!changes.after[index][i].present()) changes.after.edit(index)[i] = values[i];
    if (action != Action::update && !changes.before.empty()) changes.before.edit(index)[i] = {};
  }
}

void Misfits::refuse(const Table& table, Change sent, const Fitting& fitting, BatchNumber base) {
  if (bench_.left_out.find(table, sent.after) == nullptr) {
    const auto advice = fmt::format("Change the value, {}, at {}, or the column here,",
                                    show(sent.after[fitting.column]), bench_.peer.text());
    waiting_[packed_key(table, sent.after)] = {sent.action,
                                               packed(sent.after),
                                               packed(sent.before),
                                               {reason_of(fitting, table, sent.after), advice}};
    return;
  }
  Rows key(table.key_width);
  key.add(table.key(sent.after));
  bench_.transaction.fetch(table, key, [&](size_t, const Rows& current) {
    if (side_ == Side::parent) bench_.log(table, key[0], current[0], base, true);
    bench_.log_lost_change(table, conflict_kind::skipped, sent, current[0]);
  });
}

void Misfits::give_up() {
  for (const auto& [key, waiting] : waiting_) bench_.found.add(key, waiting.offence);
}

}  // namespace packmule
