#include "apply/key_blocks.hpp"

namespace packmule {
namespace {

std::string record_name(const Table& table, ColumnIndex column) {
  return fmt::format("keys of {}.{}", table.id.value, column);
}

std::optional<KeyRecord> record_of(Ledger& ledger, const Table& table, ColumnIndex column) {
  const auto bytes = ledger.record(record_name(table, column));
  return bytes ? std::optional(from_bytes<KeyRecord>(*bytes)) : std::nullopt;
}

/// A counter that went back may have forgotten keys of its block that are in use elsewhere, so that is given
/// up.
int64_t highest_possible(int64_t highest, const std::optional<KeyRecord>& record) {
  const auto put = static_cast<int64_t>(record ? record->counter : 0);
  return highest >= put ? highest : ((put + 1) / key_block_size + 1) * key_block_size - 1;
}

}  // namespace

bool is_own_key(int64_t key, const SiteNumbers& site) {
  return key / key_block_size % site.in_fleet == site.first;
}

int64_t safe_counter(int64_t highest, const SiteNumbers& site) {
  if (highest >= last_managed_key || site.in_fleet == 1) return highest;
  const int64_t next = highest + 1;
  if (is_own_key(next, site) && next % key_block_size < key_block_size / 2) return highest;
  const int64_t fleet = site.in_fleet;
  const int64_t earliest = next / key_block_size + 1;
  return (earliest + (site.first - earliest % fleet + fleet) % fleet) * key_block_size - 1;
}

KeyStanding key_standing(Ledger& ledger, const Table& table, ColumnIndex column, const SiteNumbers& site,
                         Time now) {
  const auto record = record_of(ledger, table, column);
  const int64_t highest = ledger.key_counter(table, column);
  KeyStanding standing{highest, !record || safe_counter(highest_possible(highest, record), site) != highest};
  if (!record) return standing;
  standing.has_strayed = highest > static_cast<int64_t>(record->counter) && highest < last_managed_key &&
                         !is_own_key(highest, site);
  // An hour at least, so that the first few leaps do not pass for a rate.
  const auto elapsed =
      static_cast<double>(std::max<Duration>(now - record->since, std::chrono::hours(1)).count());
  if (const auto used = static_cast<double>(highest) - static_cast<double>(record->first_counter); used > 0) {
    const double left = std::max(static_cast<double>(comfortable_keys - highest), 0.0) / used * elapsed;
    standing.time_left = Duration(static_cast<int64_t>(std::min(left, 1e15)));
  }
  return standing;
}

bool predates_blocks(Ledger& ledger, const Table& table, ColumnIndex column, int64_t key) {
  const auto record = record_of(ledger, table, column);
  return record && key <= static_cast<int64_t>(record->first_counter);
}

void keep_keys_in_blocks(Transaction& transaction, const Table& table, const SiteNumbers& site, int64_t floor,
                         Time now) {
  for (const ColumnIndex column : table.counters()) {
    const auto record = record_of(transaction, table, column);
    const int64_t now_at = transaction.key_counter(table, column);
    const int64_t least = std::max(highest_possible(now_at, record), floor);
    if (record && safe_counter(least, site) == now_at) continue;
    const int64_t counter = safe_counter(std::max(least, transaction.highest_key(table, column)), site);
    transaction.set_key_counter(table, column, counter);
    KeyRecord updated = record.value_or(KeyRecord{0, static_cast<uint64_t>(counter), now});
    updated.counter = static_cast<uint64_t>(counter);
    transaction.put_record(record_name(table, column), to_bytes(updated));
  }
}

}  // namespace packmule
