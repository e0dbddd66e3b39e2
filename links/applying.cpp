#include "links/applying.hpp"

#include <set>
#include <utility>

#include "apply/inquest.hpp"
#include "delivery/inbox.hpp"
#include "delivery/stream.hpp"
#include "links/apply_batches.hpp"
#include "links/body_reader.hpp"
#include "links/doubts.hpp"
#include "links/footing.hpp"
#include "links/scanning.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

using Batches = std::span<const BatchHeader>;

// Each join that fails costs as much as all that waits, so with many offenders batches go one by one.
constexpr size_t most_cuts_between_joins = 8;

bool is_about_the_batch(const Error& error) {
  return error.remedy() == Remedy::hold_link || error.remedy() == Remedy::put_aside;
}

/// How many batches to try as one, in turn. If some fail, all that wait may still do, since a later one can
/// mend what an earlier one broke. After that, fewer and fewer, so that all before the broken one get
/// through.
std::vector<size_t> joins_to_try(Batches waiting, uint64_t most_joined) {
  size_t joined = 1;
  for (uint64_t size = waiting[0].size;
       joined < waiting.size() && !waiting[joined].alone && (size += waiting[joined].size) <= most_joined;)
    ++joined;
  if (waiting.size() == 1) return {};
  std::vector<size_t> joins = {joined};
  if (joined < waiting.size()) joins.push_back(waiting.size());
  while ((joined /= 2) > 1) joins.push_back(joined);
  return joins;
}

class Applying {
 public:
  Applying(const Workplace& place, const Link& link, OnError on_error, Ending ending)
      : place_(place), link_(link), on_error_(on_error), ending_(ending) {}

  /// Applies at least the first, or throws for it.
  void apply_some(Batches waiting) {
    waiting = Batches(waiting.begin(), std::ranges::find(waiting.subspan(1), true, &BatchHeader::redefines));
    if (waiting[0].alone && try_joined(waiting.first(1))) return;
    for (const size_t count : batches_cut_ < most_cuts_between_joins ? joins_to_try(waiting, most_joined())
                                                                     : std::vector<size_t>()) {
      if (try_joined(waiting.first(count))) return;
    }
    apply_first(waiting);
  }

  /// Tries it again and again, each time without the offenders of the last.
  void apply_first(Batches waiting) {
    Offenders left_out;
    Attempt attempt;
    bool asks = on_error_ == OnError::hold;
    while ((attempt = apply_batches(place_, link_, waiting.first(1), left_out, ending_)).offenders.size() >
           0) {
      asks = asks && std::ranges::none_of(attempt.offenders.all(),
                                          [](const auto& each) { return each.second.has_reused_key; });
      for (const auto& [row, offence] : attempt.offenders.all()) {
        const bool is_new = !left_out.all().contains(row);
        const bool needs_person = asks && !offence.is_trespass && !offence.is_sequel;
        if (!is_new || needs_person) throw hold_for(offence);
        left_out.add(row, offence);
      }
    }
    for (const auto& [row, offence] : left_out.all()) {
      if (offence.is_script) ++done_.scripts_skipped;
      if (!offence.is_trespass && !offence.is_script) done_.skipped.push_back(offence.reason);
    }
    if (left_out.size() > 0) ++batches_cut_;
    note_success(1, attempt);
  }

  const Applied& done() const { return done_; }

 private:
  /// One transaction is far quicker than many, but local writers must get their turn. And in PostgreSQL, many
  /// updates in one are slower.
  uint64_t most_joined() const {
    const auto tables = place_.database.captured();
    return !tables.empty() && tables.front().dialect == Dialect::postgres ? 16U << 10 : 32U << 20;
  }

  bool try_joined(Batches batches) {
    try {
      const Attempt attempt = apply_batches(place_, link_, batches, {}, ending_);
      if (attempt.offenders.size() == 0) note_success(batches.size(), attempt);
      return attempt.offenders.size() == 0;
    } catch (const Error& error) {
      if (!is_about_the_batch(error)) throw;
      return false;
    }
  }

  void note_success(size_t batches, const Attempt& attempt) {
    done_.batches += batches;
    if (ending_ != Ending::commit) return;
    for (const Error& warning : attempt.warnings) place_.report.warning(warning);
    place_.report.progress(
        fmt::format("{}: applied {}", link_.peer.text(), counted(attempt.changes, "change")));
  }

  Error hold_for(const Offence& offence) const {
    return {Remedy::hold_link, offence.reason,
            fmt::format("{} and run again, or: packmule skip {}", offence.advice, link_.peer.text())};
  }

  const Workplace& place_;
  const Link& link_;
  OnError on_error_;
  Ending ending_;
  size_t batches_cut_ = 0;
  Applied done_;
};

void change(const Workplace& place, LinkId link, const std::function<void(Stream&)>& step) {
  auto store = place.store.write();
  change_stream(store, link, step);
  store.commit();
}

/// Whether a child's increments may be here already, by way of a sum that another link has brought or will
/// bring.
bool must_wait_for_sums(const Workplace& place, const Link& link, const BatchHeader& first) {
  const auto doubted = doubted_links(place.database);
  if (!begins_epoch(first.id.number) && std::ranges::contains(doubted, link.id)) return true;
  const auto footing = Footing::read(place.database);
  return footing && footing->went_back &&
         std::ranges::any_of(place.database.captured(),
                             [](const Table& table) { return has_sums(table.rules()); });
}

/// Empty if the link is broken.
std::vector<BatchHeader> waiting_on(const Workplace& place, const Link& link) {
  const Stream stream = stream_of(place.store.read(), link.id);
  if (!stream.is_open()) return {};
  auto batches = whole_batches(place.store.read(), link.id, stream.awaited_after().number);
  if (batches.empty() || (link.leads_to_child() && must_wait_for_sums(place, link, batches.front())))
    return {};
  Token last = stream.awaited_after().token;
  if (std::ranges::all_of(batches, [&](const BatchHeader& batch) {
        return std::exchange(last, batch.id.token) == batch.previous;
      }))
    return batches;
  change(place, link.id, [&](Stream& broken) {
    if (broken.epoch == stream.epoch)
      broken.break_off("its batches do not follow from those that were applied");
  });
  return {};
}

bool holds_offer(const StoreReader& store, LinkId link, const BatchHeader& batch, ChunkDecoder& decoder) {
  try {
    for (BodyReader body(store, tape_of(link, batch.id.number), batch.size, decoder); body.next();) {
      if (body.header().kind == ChunkKind::whole_begins) return true;
    }
  } catch (const Error& error) {
    if (!is_about_the_batch(error)) throw;  // Else it holds the link in its turn.
  }
  return false;
}

/// The places of the batches that hold an offer, and the end. A scan must come before each, since a row that
/// an earlier batch left to be settled is contested only once that has been sent.
/// An errand has one on each side.
std::set<size_t> scan_points(const Workplace& place, const Link& link, Batches waiting) {
  std::set<size_t> points = {waiting.size()};
  const auto store = place.store.read();
  ChunkDecoder decoder;
  for (size_t i = 1; i < waiting.size(); ++i) {
    if (waiting[i].errand != Errand::none || waiting[i - 1].errand != Errand::none ||
        (link.leads_to_child() && holds_offer(store, link.id, waiting[i], decoder)))
      points.insert(i);
  }
  return points;
}

Error held_at(const Link& link, Batches waiting, const Error& cause) {
  const auto behind =
      waiting.size() > 1 ? fmt::format(", nor from {} behind it", counted(waiting.size() - 1, "batch")) : "";
  return {Remedy::person,
          fmt::format("{} is held at batch {}: {}", link.peer.text(), number_in_epoch(waiting[0].id.number),
                      cause.what()),
          fmt::format("Nothing from this batch was applied{}.\n{}", behind,
                      cause.advice().empty() ? "Mend the cause, and run again." : cause.advice())};
}

}  // namespace

Applied apply_waiting(const Workplace& place, const Link& link, OnError on_error) {
  const auto all = waiting_on(place, link);
  if (all.empty()) return {};
  Applying applying(place, link, on_error, Ending::commit);
  const auto rest = [&] { return Batches(all).subspan(applying.done().batches); };
  std::string hold;
  try {
    const auto points = scan_points(place, link, all);
    while (!rest().empty()) {
      const size_t done = applying.done().batches;
      if (done > 0 && (!link.leads_to_child() || points.contains(done))) scan_in_passing(place);
      if (done > 0 && !stream_of(place.store.read(), link.id).is_open()) break;
      applying.apply_some(rest().first(*points.upper_bound(done) - done));
    }
  } catch (const Error& error) {
    if (!is_about_the_batch(error)) throw;
    hold = error.what();
    place.report.failure(held_at(link, rest(), error));
  }
  if (rest().empty() && all.back().errand != Errand::none) scan_in_passing(place);
  change(place, link.id, [&](Stream& stream) {
    if (std::exchange(stream.hold, hold) != hold) ++stream.news;
  });
  return applying.done();
}

Applied rehearse_skip(const Workplace& place, const Link& link) {
  Applying applying(place, link, OnError::skip, Ending::roll_back);
  if (const auto all = waiting_on(place, link); !all.empty()) applying.apply_first(all);
  return applying.done();
}

}  // namespace packmule
