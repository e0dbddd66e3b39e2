// What a parent publishes, said twice: as publications for the product, and as plain SQL for the checks.
#pragma once

#include <set>

#include "publications/publication.hpp"
#include "tests/simulator/dice.hpp"

namespace packmule::test::related {

/// Every table that may be published. Each has an `id`, and a `note` for marked values.
const std::vector<std::string>& all_tables();

enum class Tasks { none, by_rep, by_customer, by_state };

struct Plan {
  bool by_state = false;   ///< Customers have a plain WHERE,
  bool by_region = false;  ///< a subquery on a published table,
  bool by_ban = false;     ///< and one on a table that only the root has.
  bool gates_invoices = false;
  bool compares_lines = false;  ///< Their `on` is more than an equality.
  bool has_lines = true;
  bool has_tags = true;
  Tasks tasks = Tasks::by_rep;  ///< What picks the top of a tree.
  bool shows_extra = false;     ///< A column of customers.
  bool hands_customers_over = false;
  bool hands_followers_over = false;  ///< The two publications must agree on this, so it never changes.
  bool names_joins = false;           ///< By `on`, since a middle site may lack the foreign keys.

  /// A parent whose child publishes in turn `keeps_tables`.
  void change(Dice& dice, bool is_root, bool keeps_tables);

  /// "all", which is split by rep.
  Publication sales() const;
  /// Large invoices and their lines, whoever's they are. It overlaps with the other.
  Publication large() const;
};

/// All that decides what one child is owed.
struct Entitlement {
  Plan plan;
  std::set<int> reps;
  bool has_large = false;

  std::string text() const;
  /// A WITH clause for the parent's database. For each table T, `owed_T` has the ids that the child is owed.
  std::string owed() const;
  /// Those of a table's columns that the child is owed, or nothing if the table is not on its link.
  std::vector<std::string> columns(const std::string& table) const;
};

}  // namespace packmule::test::related
