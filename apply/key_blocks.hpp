// Ordinary inserts at two sites must never take the same key. So keys are cut into blocks, and block b
// belongs to site number b mod n. SQLite counts on from the highest key that it has seen, whoever made it,
// and a sequence from its own last. Whenever that lies outside this site's blocks, the counter leaps to the
// next of them.
#pragma once

#include "databases/database.hpp"
#include "model/site_numbers.hpp"

namespace packmule {

constexpr int64_t key_block_size = 1 << 20;
/// JavaScript holds no greater integer exactly, so headroom is counted up to here.
constexpr int64_t comfortable_keys = int64_t{1} << 53;
/// Above this, the counter is left alone.
constexpr int64_t last_managed_key = int64_t{1} << 62;

bool is_own_key(int64_t key, const SiteNumbers& site);

/// Where the counter should stand, given the highest key so far: there, if the next key is ours with at least
/// half a block after it, and else just before our next block.
int64_t safe_counter(int64_t highest, const SiteNumbers& site);

/// What is remembered of a column's counter.
struct KeyRecord {
  uint64_t counter = 0;  ///< Where it was last put. The application may reset its own.
  uint64_t first_counter = 0;
  Time since;

  static auto fields(auto& self) { return std::tie(self.counter, self.first_counter, self.since); }
};

struct KeyStanding {
  int64_t highest = 0;
  bool needs_moving = false;
  bool has_strayed =
      false;  ///< The application has taken a key in another site's block since the counter was put.
  std::optional<Duration> time_left;  ///< At the rate so far, if there is one.
};

KeyStanding key_standing(Ledger& ledger, const Table& table, ColumnIndex column, const SiteNumbers& site,
                         Time now);

/// Whether the key is one that no other site can have generated, since it is older than the table's key
/// blocks.
bool predates_blocks(Ledger& ledger, const Table& table, ColumnIndex column, int64_t key);

/// Moves each of the table's counters into this site's blocks and above `floor`, if it is not there.
void keep_keys_in_blocks(Transaction& transaction, const Table& table, const SiteNumbers& site, int64_t floor,
                         Time now);

}  // namespace packmule
