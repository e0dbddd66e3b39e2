// Values from a peer whose columns keep them otherwise than ours. Each is turned into the form that our
// column would give it, and is compared with what was sent. So merging meets only one spelling, and nothing
// is rounded or cut unseen.
#pragma once

#include "apply/applier.hpp"

namespace packmule {

/// From best to worst.
enum class Fit {
  exact,
  respelled,
  reread,  ///< The database took it, and only the database can tell that it is the same.
  misfit
};

/// How one row went into our columns.
struct Fitting {
  Fit fit{};
  ColumnIndex column = 0;  ///< Where it went worst.
  bool moves_key = false;  ///< Its key is spelled otherwise here.
};

/// Changes each value but a misfit to the form that its column would give it.
std::vector<Fitting> conform(Transaction& transaction, const Table& table, Rows& rows);
std::string reason_of(const Fitting& misfit, const Table& table, Row row);

/// Where a child's change gives another spelling of the value that the row has, gives it the row's own.
void spell_as_current(const Table& table, const std::vector<Kind>& childs_kinds, Changes& changes,
                      size_t first, const Rows& current);

}  // namespace packmule
