#pragma once

#include "databases/database.hpp"
#include "links/ancestry.hpp"
#include "links/binding.hpp"

namespace packmule {

/// What a child's database remembers from the opening of an epoch until the parent has ruled on its answer.
struct Footing {
  struct FreshColumn {
    TableId table;
    ColumnId column;

    static auto fields(auto& self) { return std::tie(self.table, self.column); }
  };

  BatchId level_at;            ///< The parent's last batch before any of this.
  bool went_back = false;      ///< The parent has batches of ours that this database has lost.
  bool is_renumbered = false;  ///< The parent's tables have other ids now, so earlier batches mean nothing.
  std::vector<FreshColumn> fresh;  ///< The parent's columns that we have, but not their values.
  std::vector<Script> scripts;     ///< They wait until the rows are level.

  static std::optional<Footing> read(Ledger& ledger);
  static void write(Transaction& transaction, const std::optional<Footing>& footing);

  /// Notes what one of the opening's definitions changes.
  void meet(const Bindings& bindings, const Table& theirs);
  bool is_fresh(TableId table, ColumnId column) const;

  static auto fields(auto& self) {
    return std::tie(self.level_at, self.went_back, self.is_renumbered, self.fresh, self.scripts);
  }
};

}  // namespace packmule
