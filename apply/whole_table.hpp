#pragma once

#include "databases/database.hpp"
#include "store/sorter.hpp"

namespace packmule {

/// A table that arrives whole. What it does not list, the peer does not have.
class WholeTable {
 public:
  /// With `covers`, it is only the rows that pass.
  WholeTable(const Table& table, const std::filesystem::path& spill_folder,
             std::function<bool(Row)> covers = {})
      : table_(table),
        covers_(std::move(covers)),
        listed_(spill_folder, 16U << 20),
        unlisted_(spill_folder, 16U << 20) {}

  bool is_of(const Table& table) const { return table.id == table_.id; }
  void list(const Changes& changes);
  /// Gives an erase for each other row that the table has here.
  void each_unlisted(Transaction& transaction, const std::function<void(Changes&)>& visit);

 private:
  const Table& table_;
  std::function<bool(Row)> covers_;
  Sorter listed_;
  Sorter unlisted_;
};

}  // namespace packmule
