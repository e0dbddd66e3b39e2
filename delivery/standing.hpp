#pragma once

#include "delivery/link.hpp"
#include "delivery/stream.hpp"

namespace packmule {

enum class LinkState { ok, loading, overdue, held };

std::string_view name_of(LinkState state);

/// How a link is doing.
struct Standing {
  LinkState state{};
  uint64_t unconfirmed = 0;  ///< Messages, counting those that are yet to be cut.
  uint64_t backlog_bytes = 0;
  std::optional<Time> backlog_since;
  std::optional<Time> last_contact;
  bool is_recovering = false;
  std::string trouble;  ///< Ours, the peer's or the carrier's.
};

Standing standing_of(const StoreReader& store, const Link& link, Time now);

}  // namespace packmule
