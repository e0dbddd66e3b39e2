#include "links/applying.hpp"

#include <utility>

#include "delivery/inbox.hpp"
#include "delivery/stream.hpp"
#include "links/apply_batches.hpp"
#include "links/scanning.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

using Batches = std::span<const BatchHeader>;

// One transaction is far quicker than many, but local writers must get their turn.
constexpr uint64_t most_joined = 32U << 20;

/// How many batches to try as one, in turn. If some fail, all that wait may still do, since a later one can
/// mend what an earlier one broke. After that, fewer and fewer, so that all before the broken one get
/// through.
std::vector<size_t> attempts_for(Batches waiting) {
  size_t joined = 1;
  for (uint64_t size = waiting[0].size;
       joined < waiting.size() && (size += waiting[joined].size) <= most_joined;)
    ++joined;
  std::vector<size_t> attempts = {joined};
  if (joined < waiting.size()) attempts.push_back(waiting.size());
  while ((joined /= 2) > 0) attempts.push_back(joined);
  return attempts;
}

/// Returns how many were applied, or throws for the first.
size_t apply_some(const Workplace& place, const Link& link, Batches waiting) {
  const auto attempts = attempts_for(waiting);
  for (size_t attempt = 0;; ++attempt) {
    try {
      const size_t changes = apply_batches(place, link, waiting.first(attempts[attempt]));
      place.report.progress(fmt::format("{}: applied {}", link.peer.text(), counted(changes, "change")));
      return attempts[attempt];
    } catch (const Error& error) {
      if (error.remedy() != Remedy::hold_link && error.remedy() != Remedy::put_aside) throw;
      if (attempt + 1 == attempts.size()) throw Error(Remedy::hold_link, error.what(), error.advice());
    }
  }
}

void set_hold(const Workplace& place, LinkId link, const std::string& why) {
  auto store = place.store.write();
  change_stream(store, link, [&](Stream& stream) {
    if (std::exchange(stream.hold, why) != why) ++stream.news;
  });
  store.commit();
}

bool is_chain(Token from, Batches batches) {
  return std::ranges::all_of(batches, [&](const BatchHeader& batch) {
    return std::exchange(from, batch.id.token) == batch.previous;
  });
}

void break_off(const Workplace& place, LinkId link) {
  auto store = place.store.write();
  change_stream(store, link, [](Stream& stream) {
    stream.break_off(
        "its batches do not follow from those that were applied: one end was restored or copied");
  });
  store.commit();
}

}  // namespace

Applied apply_waiting(const Workplace& place, const Link& link) {
  const Stream stream = stream_of(place.store.read(), link.id);
  const auto all = whole_batches(place.store.read(), link.id, stream.applied.number);
  if (all.empty() || !stream.breakage.empty()) return Applied::nothing;
  if (!is_chain(stream.applied.token, all)) {
    break_off(place, link.id);
    return Applied::nothing;
  }
  Batches waiting = all;
  std::string hold;
  try {
    while (!(waiting = waiting.subspan(apply_some(place, link, waiting))).empty()) {
      if (!link.leads_to_child()) scan(place);
    }
  } catch (const Error& error) {
    if (error.remedy() != Remedy::hold_link) throw;
    hold = error.what();
    place.report.failure(
        {Remedy::person,
         fmt::format("{} is held at batch {}: {}", link.peer.text(), waiting[0].id.number.value, hold),
         fmt::format("Nothing from this batch was applied, and {} behind it.\n{}",
                     counted(waiting.size() - 1, "batch") + (waiting.size() == 2 ? " waits" : " wait"),
                     error.advice().empty() ? "Mend the cause, and run again." : error.advice())});
  }
  if (hold != stream.hold) set_hold(place, link.id, hold);
  return waiting.size() < all.size() ? Applied::something : Applied::nothing;
}

}  // namespace packmule
