#pragma once

#include "publications/catalog.hpp"

namespace packmule {

/// Whether every row that a child gets of `from` is sure to find at the child the row that it refers to.
bool guarantees(const Shares& shares, const Share& from, const ForeignKey& key);

/// Whether a foreign key of the table was guaranteed by the `earlier` shares, and is no longer.
bool loses_foreign_key(const Shares& earlier, const Shares& shares, const Share& share, Database& database);

/// What a child with these shares is told of one of them.
TableDefinition define(const Shares& shares, const Share& share, Database& database);

}  // namespace packmule
