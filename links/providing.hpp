#pragma once

#include "links/footing.hpp"
#include "links/mapping.hpp"

namespace packmule {

/// The tables that a child has from its parent, as one transaction defines and withdraws them.
class Providing {
 public:
  Providing(Transaction& transaction, const Catalog& catalog, const Provision& provision);

  const Bindings& bindings() const { return bindings_; }
  const Mappings& mappings() const { return mappings_; }
  /// Any of our tables, in its present form.
  const Table& table(TableId id) const {
    return provided_.contains(id) ? provided_.at(id) : *catalog_.find(id);
  }

  /// Returns our table. With `keeps_columns`, one that the parent no longer has is not dropped.
  const Table& provide(TableDefinition definition, bool keeps_columns);
  void withdraw(TableId theirs, BatchNumber batch) { bindings_.at(theirs).withdrawn = batch; }
  /// Every table that this transaction has not defined. Their rows stay.
  void withdraw_others(BatchNumber batch);

 private:
  /// A table that left the link and came back has another id at the parent.
  std::optional<Binding> take_binding(const Table& theirs);

  Transaction& transaction_;
  const Catalog& catalog_;
  Provision provision_;
  Bindings bindings_;
  Mappings mappings_;
  std::map<TableId, Table> provided_;
  std::vector<Binding> displaced_;  // A restored parent has given their ids to other tables.
};

}  // namespace packmule
