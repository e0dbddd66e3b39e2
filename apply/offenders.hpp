#pragma once

#include <map>
#include <string>

#include "model/packing.hpp"
#include "model/table.hpp"

namespace packmule {

/// A row whose change keeps a batch from being applied.
struct Offence {
  std::string reason;  ///< Fit for the peer to read.
  std::string advice;
  /// The change was not the child's to make, so it is refused without anybody being asked.
  bool is_trespass = false;
  /// It may be only the result of another that was found with it, so a hold does not name it.
  bool is_sequel = false;
  /// A restored site gave its key to a second row. It and the rows that need it are skipped unasked.
  bool has_reused_key = false;
  bool is_script = false;  ///< It is no row, but SQL that was passed through.
};

/// A batch is tried, and if it has offenders it is rolled back and may be tried again without their changes.
/// Rows that needed those then offend in their turn.
class Offenders {
 public:
  /// Keeps the first offence of each row.
  void add(const Table& table, Row row, Offence offence);
  void add(const std::string& packed_key, Offence offence) { rows_.emplace(packed_key, std::move(offence)); }
  const Offence* find(const Table& table, Row row) const;

  const std::map<std::string, Offence>& all() const { return rows_; }
  size_t size() const { return rows_.size(); }

 private:
  std::map<std::string, Offence> rows_;
};

}  // namespace packmule
