#pragma once

#include <deque>

#include "publications/publication.hpp"

namespace packmule {

struct Selection;

/// A way in which rows follow others.
struct Lead {
  const Selection* followed = nullptr;
  Follows follows;
};

/// Which rows of one table a publication covers, with all that this depends on.
struct Selection {
  const Table* table = nullptr;
  Criteria criteria;
  std::vector<Lead> leads;
  std::vector<ColumnIndex> inputs;  ///< The key, and all that filters and joins may read of its rows.
  std::vector<ColumnIndex> hands;   ///< Those of them that decide whose a row is.
  uint64_t fingerprint = 0;
  bool is_split = false;  ///< By a subscribe-by value, its own or that of a row that it follows.

  /// Whether a row can come or go with no change to itself.
  bool is_related() const { return !leads.empty() || !criteria.reads.empty(); }
  bool follows_another_table() const;
  /// Whether rows belong by the criteria alone, as well as by following.
  bool has_roots() const { return !criteria.subscribe_by.empty() || !follows_another_table(); }
  /// Whether a follower must pass the WHERE too. If it does not, the WHERE picks the roots of a tree.
  bool gates_followers() const {
    return !criteria.where.empty() && (!criteria.subscribe_by.empty() || follows_another_table());
  }
};

/// One for each published table, in order, with `tables` in the same order. They point to each other.
std::deque<Selection> select_rows(const Publication& publication, const std::vector<const Table*>& tables);

}  // namespace packmule
