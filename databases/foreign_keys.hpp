#pragma once

#include "model/definition.hpp"
#include "model/text.hpp"

namespace packmule {

/// Whether the parent still answers for a foreign key of a child's table.
inline bool has_foreign_key(const TableDefinition& definition, const ForeignKey& key) {
  if (definition.blueprint.outline.columns.empty()) return true;  // It only binds columns anew.
  return std::ranges::any_of(definition.blueprint.outline.foreign_keys, [&](const ForeignKey& theirs) {
    return same_name(theirs.target, key.target) && std::ranges::equal(theirs.columns, key.columns, same_name);
  });
}

}  // namespace packmule
