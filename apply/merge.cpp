#include "apply/merge.hpp"

namespace packmule {
namespace {

bool agree(Row row, Row other) {
  return std::ranges::equal(row, other,
                            [](Value a, Value b) { return !a.present() || !b.present() || a == b; });
}

std::string_view merge_update(std::span<Value> row, Change change, size_t key_width) {
  if (!exists(row)) return conflict_kind::update_delete;
  std::string_view conflict;
  for (size_t i = key_width; i < row.size(); ++i) {
    if (!change.after[i].present() || !row[i].present()) continue;
    if (row[i] == change.before[i]) row[i] = change.after[i];
    if (row[i] != change.after[i]) conflict = conflict_kind::update_update;
  }
  return conflict;
}

}  // namespace

std::string_view merge(std::span<Value> row, Change change, size_t key_width) {
  switch (change.action) {
    case Action::insert:
      if (!exists(row)) std::ranges::copy(change.after, row.begin());
      return agree(row, change.after) ? "" : conflict_kind::insert_insert;
    case Action::update: return merge_update(row, change, key_width);
    case Action::erase:
      if (!agree(row, change.before)) return conflict_kind::delete_update;
      std::ranges::fill(row, Value());
      return {};
    default: return {};
  }
}

}  // namespace packmule
