// What becomes of a row on which a parent and a child differ. Neither has an old value to show, so it goes by
// who has news: a change that the other's database has not seen.
#pragma once

#include "model/aim.hpp"

namespace packmule {

enum class News { none, unknown, some };

struct Evidence {
  bool is_at_child = false;
  bool is_at_parent = false;
  bool is_owed = false;       ///< The child should have the parent's row.
  bool is_alike = false;      ///< Both have it, with the same values.
  bool is_in_flight = false;  ///< The parent has changed it since the survey.
  bool is_new = false;        ///< The parent's news starts with its insert.
  bool may_be_taken = false;
  News childs{};
  News parents{};

  constexpr bool differs() const { return is_at_child ? !(is_alike && is_owed) : is_owed; }
};

/// The one that is logged is the version that gives way.
enum class Ruling { leave, settle, log_and_settle, take, log_and_take };

constexpr Ruling rule_on(Aim aim, const Evidence& row) {
  if (aim == Aim::check || aim == Aim::repair)
    return row.differs() && !row.is_in_flight ? Ruling::log_and_settle : Ruling::leave;
  if (!row.differs()) return row.is_at_child && row.is_in_flight ? Ruling::settle : Ruling::leave;
  if (row.is_alike) return Ruling::settle;
  if (aim == Aim::adopt)
    return !row.is_at_child ? Ruling::settle : row.is_at_parent ? Ruling::log_and_settle : Ruling::take;
  if (row.childs == News::none || (!row.is_at_child && row.is_new && row.childs == News::unknown))
    return Ruling::settle;
  if (!row.may_be_taken || row.parents == News::some) return Ruling::log_and_settle;
  if (row.parents == News::unknown)
    return row.childs == News::some ? Ruling::log_and_take : Ruling::log_and_settle;
  return row.childs == News::unknown ? Ruling::log_and_take : Ruling::take;
}

}  // namespace packmule
