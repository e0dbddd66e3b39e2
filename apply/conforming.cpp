#include "apply/conforming.hpp"

#include <fmt/core.h>

#include "model/decimal.hpp"
#include "model/packing.hpp"

namespace packmule {
namespace {

Fit fit_of(Kind kind, Value sent, Value stored) {
  if (!stored.present()) return Fit::misfit;
  // A number as text, or text as a number, is no other spelling to a column that holds only one of the two.
  if (sent.type() != stored.type() && kind != Kind::text && kind != Kind::json) {
    if (const auto number = Decimal::of(sent); number && number == Decimal::of(stored)) return Fit::exact;
  }
  if (equivalent(kind, sent, stored))
    return sent.has_bytes() || !stored.has_bytes() || kind == Kind::decimal ? Fit::respelled : Fit::exact;
  return kind == Kind::array || kind == Kind::other ? Fit::reread : Fit::misfit;
}

}  // namespace

std::vector<Fitting> conform(Transaction& transaction, const Table& table, Rows& rows) {
  Rows stored;
  transaction.convert(table, rows, stored);
  std::vector<Fitting> fittings(rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    Fitting& fitting = fittings[row];
    for (ColumnIndex i = 0; i < rows.width(); ++i) {
      Value& value = rows.edit(row)[i];
      const Value kept = stored[row][i];
      if (value == kept) continue;
      const Fit fit = fit_of(table.columns[i].kind, value, kept);
      if (fit > fitting.fit) fitting = {fit, i, fitting.moves_key};
      if (fit == Fit::misfit) continue;
      if (i < table.key_width && fit != Fit::exact) fitting.moves_key = true;
      value = rows.keep(kept);
    }
  }
  return fittings;
}

std::string reason_of(const Fitting& misfit, const Table& table, Row row) {
  const Column& column = table.columns[misfit.column];
  return fmt::format("a value does not fit the column {}, which is {} ({}, {})", column.name, column.type,
                     table.name, table.show_key(row));
}

void spell_as_current(const Table& table, const std::vector<Kind>& childs_kinds, Changes& changes,
                      size_t first, const Rows& current) {
  for (size_t row = 0; row < current.size(); ++row) {
    const bool is_insert = changes.actions[first + row] == Action::insert;
    Rows& rows = is_insert ? changes.after : changes.before;
    const auto theirs = rows.edit(first + row);
    for (size_t i = table.key_width; i < theirs.size(); ++i) {
      const Value ours = current[row][i];
      if (theirs[i] != ours && (equivalent(childs_kinds[i], theirs[i], ours) ||
                                equivalent(table.columns[i].kind, theirs[i], ours)))
        theirs[i] = rows.keep(ours);
    }
  }
}

}  // namespace packmule
