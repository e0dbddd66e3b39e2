#pragma once

#include "databases/postgres/capture.hpp"
#include "databases/postgres/open_table.hpp"

namespace packmule::postgres {

/// The foreign keys from one table and to it, which the replica role neither checks nor acts on.
class ForeignKeys {
 public:
  ForeignKeys(Connection& connection, Capture& capture, const Shape& shape);

  /// Notes what these changes may break. Call it before they are written.
  void watch(const Changes& changes, OpenTable& table);
  /// Locks the rows that are referred to. What proves sound is not looked at again.
  void find_broken(std::vector<BrokenReference>& broken);

 private:
  using Suspects = std::vector<std::string>;  // Each holds some packed rows.

  /// One of the table's own foreign keys, with the rows that were written in its columns.
  struct Outgoing {
    size_t reference;
    std::vector<bool> columns;
    Suspects written;
  };

  std::vector<bool> columns_named(const std::vector<std::string>& names) const;
  void keep(const Rows& rows, Suspects& suspects) const;
  void search(Suspects& suspects, const std::vector<BrokenReference>& broken,
              const std::function<void(const std::vector<Row>&)>& step);
  /// Rows that were written, and that refer to nothing.
  void find_orphans(const Reference& reference, const std::vector<Row>& keys,
                    std::vector<BrokenReference>& broken);
  /// Rows that are gone, or whose value changed, while another still refers to them.
  void find_missed(const Reference& reference, const std::vector<Row>& former,
                   std::vector<BrokenReference>& broken);
  const Shape* captured_referrer(const Reference& reference);
  BrokenReference& add(Row row, std::vector<BrokenReference>& broken) const;
  std::string name_of(Row row) const;

  Connection& connection_;
  Capture& capture_;
  const Shape& shape_;
  std::vector<Reference> references_;
  std::vector<Outgoing> outgoing_;
  std::vector<bool> is_referred_to_;  // For each column.
  Suspects former_;
};

}  // namespace packmule::postgres
