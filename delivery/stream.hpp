// A batch is queued, sent, then confirmed. Only the last step counts, because a mail server can accept a
// message and then lose it.
#pragma once

#include <optional>
#include <string>

#include "delivery/voices.hpp"
#include "messages/envelope.hpp"
#include "messages/message.hpp"
#include "store/shelf.hpp"

namespace packmule {

/// A receipt's word that the peer has applied our batches up to one, with the last batch that it had made by
/// then. Those of its batches may still cross ours, so ours must be kept until they are applied here.
struct Fence {
  BatchNumber ours;
  BatchNumber theirs;

  static auto fields(auto& self) { return std::tie(self.ours, self.theirs); }
};

/// When to speak without news.
struct Pacing {
  std::optional<Time> last_sent;
  uint32_t quiet_passes = 0;  ///< Since then, with something unconfirmed.
  uint32_t probes = 0;        ///< Since the peer last answered.
  Duration round_trip{0};     ///< What the last confirmation took.

  static auto fields(auto& self) {
    return std::tie(self.last_sent, self.quiet_passes, self.probes, self.round_trip);
  }
};

/// The progress of a link, in both directions.
struct Stream {
  Epoch epoch;
  uint32_t spent_epoch = 0;  ///< No epoch up to this one can mend the link.

  BatchId made;
  Place sent = Place::after({});  ///< All before it has been given to a carrier at least once.
  BatchNumber confirmed;
  BatchNumber freed;  ///< No batch of the peer's can cross these any more.
  Fence
      next_fence;  ///< Waited for without being replaced, so that steady traffic cannot put it off for ever.
  Fence last_fence;
  MessageNumber last_number;
  Pacing pacing;
  BatchId forgotten_made;     ///< The last that is no longer kept.
  BatchNumber complete_from;  ///< The batches after this one tell all that the peer was owed.
  BatchId voice;
  BatchNumber last_survey;

  BatchId applied;  ///< As of the last scan. The database has the truth.
  MessageNumber seen;
  std::optional<Time> last_contact;
  BatchNumber peer_confirmed;
  BatchId forgotten_arrival;
  Place received;  ///< All before it has arrived.
  uint64_t early_bytes = 0;
  uint64_t stray_bytes = 0;
  Voices voices;
  bool owes_probe = false;
  bool is_forgotten =
      false;  ///< The parent's latest message was sealed for a child that it has not heard from.
  std::optional<bool> peer_allows_sql;
  uint64_t news = 0;            ///< Counts the events that the peer should get a receipt for.
  uint64_t news_told = 0;       ///< The count when the last receipt was written.
  std::optional<Key> intruder;  ///< A second holder of the ticket, who has yet to be told.

  std::string hold;      ///< Why the next batch cannot be applied. Each pass tries again.
  std::string breakage;  ///< Why the two ends' histories no longer fit. A new epoch mends that.
  bool has_clone = false;
  bool is_refused = false;  ///< Another site joined with our ticket first.
  std::string peer_trouble;
  std::string carrier_trouble;

  bool has_unconfirmed() const { return confirmed < made.number; }
  bool awaits_peer() const { return has_unconfirmed() || !breakage.empty(); }
  /// What the peer's next batch must follow.
  BatchId awaited_after() const { return epoch_of(applied.number) < epoch.count ? epoch.start() : applied; }
  /// A child's batches stay in the old epoch, and are not sent, until it has answered the new one.
  bool has_begun_epoch() const { return epoch_of(made.number) >= epoch.count; }
  /// Whether batches may be sent and applied.
  bool is_open() const { return breakage.empty() && !has_clone && !is_refused; }
  /// Whether no recovery is under way.
  bool is_level() const { return breakage.empty() && epoch_of(freed) >= epoch.count; }

  /// Why the link needs a person, if it does.
  std::string trouble() const {
    if (is_refused) return "another site joined with this ticket first, and a ticket works once";
    return has_clone ? "two sites use the name: one is a copy of the other" : hold;
  }

  /// `epoch_heard_of` is one that the other end, or our own database, may have used.
  void break_off(const std::string& why, uint32_t epoch_heard_of = 0) {
    const uint32_t spent = std::max({spent_epoch, epoch.count, epoch_heard_of});
    if (breakage.empty() || spent > spent_epoch) ++news;
    if (breakage.empty()) breakage = why;
    spent_epoch = spent;
  }

  static auto fields(auto& self) {
    return std::tie(self.epoch, self.spent_epoch, self.made, self.sent, self.confirmed, self.freed,
                    self.next_fence, self.last_fence, self.last_number, self.pacing, self.forgotten_made,
                    self.complete_from, self.voice, self.last_survey, self.applied, self.seen,
                    self.last_contact, self.peer_confirmed, self.forgotten_arrival, self.received,
                    self.early_bytes, self.stray_bytes, self.voices, self.owes_probe, self.is_forgotten,
                    self.peer_allows_sql, self.news, self.news_told, self.intruder, self.hold, self.breakage,
                    self.has_clone, self.is_refused, self.peer_trouble, self.carrier_trouble);
  }
};

/// The token of the last scan whose batches were published.
using LastScan = Shelf<ShelfName::scan, Token>;

using Streams = Shelf<ShelfName::streams, Stream>;

inline Stream stream_of(const StoreReader& store, LinkId link) {
  return Streams::get(store, link).value_or(Stream{});
}

/// Other threads and processes change other parts of a stream, so it is read, changed and written in one
/// step.
void change_stream(StoreWriter& store, LinkId link, const auto& change) {
  Stream stream = stream_of(store, link);
  change(stream);
  Streams::put(store, stream, link);
}

/// A message with data that has been sent, and not confirmed.
struct Flight {
  Span span;
  MessageNumber number;
  Time sent;
  bool lost = false;     ///< A receipt showed that a later message arrived, and this one did not.
  bool arrived = false;  ///< The latest receipt showed that the peer holds all of it.
  Duration grace{0};     ///< For how long it may still be on its way, whatever arrives before it.

  static auto fields(auto& self) {
    return std::tie(self.span, self.number, self.sent, self.lost, self.arrived, self.grace);
  }
};

struct Flights : Shelf<ShelfName::flights, Flight> {
  static void keep(StoreWriter& store, LinkId link, const Flight& flight) {
    put(store, flight, link, flight.span.from.batch, flight.span.from.offset, flight.number);
  }
  static void drop(StoreWriter& store, LinkId link, const Flight& flight) {
    erase(store, link, flight.span.from.batch, flight.span.from.offset, flight.number);
  }
};

}  // namespace packmule
