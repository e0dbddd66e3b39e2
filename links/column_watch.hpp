#pragma once

#include "links/mapping.hpp"
#include "publications/netting.hpp"

namespace packmule {

/// What a child's scan learns of columns that one end has had without the other.
class ColumnWatch {
 public:
  explicit ColumnWatch(Bindings bindings) : bindings_(std::move(bindings)) {}

  /// Notes writes to columns that have left the link, whose values would otherwise pass for stale.
  void note_writes(const NetRows& net);
  void note_gap(TableId table);

  /// A migration that adds a column which the parent's definition has brought already leaves it blank. That
  /// is no write, so an offer leaves the column out.
  Mapping without_blanked(const Mapping& mapping, const Table& table, Snapshot& snapshot);

  /// Adds what must be committed with the scan.
  void keep(Records& records) const;

 private:
  Binding* binding_of(TableId table);
  void note_written(Binding& binding, ColumnId column);

  Bindings bindings_;
  bool has_learnt_ = false;
};

}  // namespace packmule
