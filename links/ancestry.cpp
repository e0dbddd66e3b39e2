#include "links/ancestry.hpp"

namespace packmule {

namespace {

Ancestry ancestry_from(const StoreReader& store, LinkId link, BatchNumber highest_floor, Token also) {
  constexpr size_t most_tokens =
      500'000;  // Any more pass for lost, which costs only entries in the conflict log.
  const Stream stream = stream_of(store, link);
  Ancestry ancestry =
      mishap_of(store, link).ancestry.value_or(Ancestry{stream.freed, {stream.forgotten_made.token}});
  ancestry.tokens.push_back(also);
  if (highest_floor < ancestry.floor) {
    ancestry.floor = highest_floor;
    ancestry.tokens.push_back(stream.forgotten_made.token);
  }
  for (const MadeBatch& batch : made_after(store, link, {std::max<uint64_t>(ancestry.floor.value, 1) - 1})) {
    if (!batch.is_disowned && ancestry.tokens.size() < most_tokens)
      ancestry.tokens.push_back(batch.header.id.token);
  }
  std::erase(ancestry.tokens, Token());
  std::ranges::sort(ancestry.tokens);
  ancestry.tokens.erase(std::unique(ancestry.tokens.begin(), ancestry.tokens.end()), ancestry.tokens.end());
  return ancestry;
}

}  // namespace

Ancestry own_ancestry(const StoreReader& store, LinkId link, Token also) {
  return ancestry_from(store, link, Place::never().batch, also);
}

Ancestry ancestry_toward(const StoreReader& store, LinkId link, BatchId theirs, Token also) {
  Ancestry ancestry = own_ancestry(store, link, also);
  if (!ancestry.has(theirs) || is_own_batch(store, link, theirs) || mishap_of(store, link).is_off_the_folder)
    return ancestry;
  return ancestry_from(store, link, stream_of(store, link).forgotten_made.number, also);
}

bool is_own_batch(const StoreReader& store, LinkId link, BatchId batch) {
  const auto kept = MadeBatches::get(store, link, batch.number);
  return kept ? kept->header.id == batch && !kept->is_disowned
              : batch == stream_of(store, link).forgotten_made;
}

Divergence find_divergence(const StoreReader& store, LinkId link, BatchId level_at, BatchId applied,
                           const Ancestry& theirs) {
  Divergence found;
  const auto is_common = [&](BatchId batch) { return batch.number <= level_at.number && theirs.has(batch); };
  for (BatchNumber at = applied.number; !found.common;) {
    const auto kept = ArrivingBatches::at_or_before(store, link, at);
    const BatchId id = kept ? kept->header.id : stream_of(store, link).forgotten_arrival;
    if (is_common(id)) found.common = id;
    if (!kept) break;
    if (!theirs.has(id)) found.lost.push_back(kept->header);
    at = {id.number.value - 1};
  }
  if (!found.common && theirs.is_partial) found.lost.clear();
  std::ranges::reverse(found.lost);
  return found;
}

}  // namespace packmule
