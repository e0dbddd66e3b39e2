#pragma once

#include "publications/catalog.hpp"
#include "store/sorter.hpp"

namespace packmule {

/// The stakes that one scan has found to cover rows, so that a test of their followers can stop at them.
class TestedRows {
 public:
  explicit TestedRows(std::filesystem::path spill_folder) : spill_folder_(std::move(spill_folder)) {}

  /// With every related stake that covers it.
  void add(const Table& table, Row row, const std::vector<Stake>& stakes);
  /// No more rows of tables with lower ids will be added, so those can now be found.
  void close_below(TableId table) { first_open_ = table; }
  /// Returns false if the row is not known.
  bool find(const Table& table, Row row, std::vector<Stake>& stakes);

 private:
  Bytes key_of(const Table& table, Row row);

  std::filesystem::path spill_folder_;
  std::map<TableId, Sorter> tables_;
  TableId first_open_;
  std::string key_;
  std::string value_;
};

}  // namespace packmule
