// A scan takes exactly the transactions that its snapshot sees and the last scan's did not. So any snapshot
// matches the log, with no waiting and no second slot, and what the server replays after a restart is passed
// over. The slot moves only up to the first commit that a published scan did not see.
#pragma once

#include "databases/postgres/connection.hpp"
#include "databases/postgres/pgoutput.hpp"

namespace packmule::postgres {

/// The transactions that a snapshot sees.
struct Visible {
  uint64_t limit = 0;  ///< None from here on.
  std::vector<uint64_t> running;

  /// For a transaction of about the snapshot's time, from the 32 bits that the log has.
  uint64_t widen(uint32_t transaction) const {
    return limit + static_cast<uint64_t>(static_cast<int32_t>(transaction - static_cast<uint32_t>(limit)));
  }
  bool sees(uint64_t transaction) const;
  /// Whether it sees nothing that an earlier one did not, but for these.
  bool adds_only(const Visible& earlier, const std::vector<uint64_t>& allowed) const;

  bool operator==(const Visible&) const = default;
  static auto fields(auto& self) { return std::tie(self.limit, self.running); }
};

/// The present, as one statement finds it.
struct Horizon {
  Visible visible;
  LogPosition end = 0;  ///< All that is visible committed before this.
  bool is_flushed = false;
  bool is_still = false;  ///< No transaction is writing, so all that committed before `end` is visible.
};

Horizon read_horizon(Connection& connection);

struct SlotState {
  LogPosition confirmed = 0;
  uint64_t bytes_held = 0;
  bool is_lost = false;  ///< The server has removed log that it needed, or it is of the wrong kind.
};

/// The site's slot is named after the database's own number, so a copy of the database never finds it.
std::optional<SlotState> read_slot(Connection& connection);
/// Waits for the transactions that are writing.
void create_slot(Connection& connection);
void drop_slot(Connection& connection);
void advance_slot(Connection& connection, LogPosition to);
/// Shows what the slot holds up to a position that is on disk, and leaves it there.
void peek_slot(Connection& connection, LogPosition end, const std::function<void(const Output&)>& visit);

}  // namespace packmule::postgres
