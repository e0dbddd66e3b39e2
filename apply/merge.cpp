#include "apply/merge.hpp"

#include <array>
#include <cmath>

#include "model/decimal.hpp"

namespace packmule {
namespace {

bool is_number(Value value) { return value.type() == Type::integer || value.type() == Type::real; }

long double number_of(Value value) {
  if (value.type() == Type::real) return value.as_real();
  return value.type() == Type::integer ? static_cast<long double>(value.as_integer()) : 0;
}

/// Numbers, then text, then blobs, the last two by their bytes. NULL beats nothing.
bool beats(Value challenger, Value holder, Kind kind, bool if_greater) {
  if (challenger.type() <= Type::null) return false;
  if (holder.type() <= Type::null) return true;
  if (!if_greater) std::swap(challenger, holder);
  if (kind == Kind::decimal) {
    const auto ours = Decimal::of(challenger);
    const auto theirs = Decimal::of(holder);
    if (ours && theirs) return *ours > *theirs;
  }
  if (is_number(challenger) && is_number(holder)) return number_of(challenger) > number_of(holder);
  return challenger.type() != holder.type() ? challenger.type() > holder.type()
                                            : challenger.bytes() > holder.bytes();
}

bool child_wins(const Rule& rule, size_t column, Row parents, Row childs, const Table& table) {
  switch (rule.resolve) {
    case Resolve::child: return true;
    case Resolve::max: return beats(childs[column], parents[column], table.columns[column].kind, true);
    case Resolve::min: return beats(childs[column], parents[column], table.columns[column].kind, false);
    case Resolve::newest: {
      const auto clock = table.find(rule.clock);
      return clock && beats(childs[*clock], parents[*clock], table.columns[*clock].kind, true);
    }
    default: return false;
  }
}

/// For an update, or for an insert that met a row. Returns whether any value lost.
bool merge_columns(std::span<Value> row, Change change, const Table& table, const Rules& rules,
                   Arena& keeper) {
  const bool is_insert = change.action == Action::insert;
  std::vector<size_t> contested;
  const auto outcome = [&](size_t i) -> std::optional<Value> {
    if (!change.after[i].present() || !row[i].present()) return row[i];
    const Value old = is_insert ? Value::null() : change.before[i];
    if (const auto sum = rules[i].resolve == Resolve::add
                             ? add_difference(row[i], old, change.after[i], table.columns[i].kind, keeper)
                             : std::nullopt)
      return sum;
    if (row[i] == change.after[i] || (!is_insert && row[i] == old)) return change.after[i];
    if (!is_insert && old == change.after[i]) return row[i];
    return std::nullopt;
  };
  // Contests come first, since a clock must be read as it was.
  std::vector<size_t> won;
  for (size_t i = table.key_width; i < row.size(); ++i) {
    if (outcome(i)) continue;
    contested.push_back(i);
    if (child_wins(rules[i], i, row, change.after, table)) won.push_back(i);
  }
  for (size_t i = table.key_width; i < row.size(); ++i) row[i] = outcome(i).value_or(row[i]);
  for (const size_t i : won) row[i] = change.after[i];
  return !contested.empty();
}

std::optional<Value> add_decimals(Value current, Value old, Value now, Arena& keeper) {
  const auto or_zero = [](Value value) {
    return Decimal::of(value.type() <= Type::null ? Value::integer(0) : value);
  };
  const std::array terms = {or_zero(current), or_zero(old), Decimal::of(now)};
  if (!terms[0] || !terms[1] || !terms[2]) return std::nullopt;
  return Value::text(keeper.keep((*terms[0] + -*terms[1] + *terms[2]).text()));
}

}  // namespace

std::optional<Value> add_difference(Value current, Value old, Value now, Kind kind, Arena& keeper) {
  if (current == old) return now;
  if (kind == Kind::decimal && (current.has_bytes() || old.has_bytes() || now.has_bytes()))
    return add_decimals(current, old, now, keeper);
  if (current.has_bytes() || old.has_bytes() || !is_number(now)) return std::nullopt;
  if (current.type() != Type::real && old.type() != Type::real && now.type() != Type::real) {
    int64_t sum = 0;
    const bool overflows = __builtin_sub_overflow(now.as_integer(), old.as_integer(), &sum) ||
                           __builtin_add_overflow(current.as_integer(), sum, &sum);
    return overflows ? std::nullopt : std::optional(Value::integer(sum));
  }
  const auto sum = static_cast<double>(number_of(current) + (number_of(now) - number_of(old)));
  return std::isfinite(sum) ? std::optional(Value::real(sum)) : std::nullopt;
}

std::string_view merge(std::span<Value> row, Change change, const Table& table, const Rules& rules,
                       Arena& keeper) {
  switch (change.action) {
    case Action::insert:
      if (exists(row))
        return merge_columns(row, change, table, rules, keeper) ? conflict_kind::insert_insert : "";
      std::ranges::copy(change.after, row.begin());
      return {};
    case Action::update:
      if (!exists(row)) return conflict_kind::update_delete;
      return merge_columns(row, change, table, rules, keeper) ? conflict_kind::update_update : "";
    case Action::erase:
      if (!agree(row, change.before)) return conflict_kind::delete_update;
      std::ranges::fill(row, Value());
      return {};
    default: return {};
  }
}

}  // namespace packmule
