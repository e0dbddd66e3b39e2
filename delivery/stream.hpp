// A batch is queued, sent, then confirmed. Only the last step counts, because a mail server can accept a
// message and then lose it.
#pragma once

#include <optional>
#include <string>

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
  BatchId made;
  Place sent = Place::after({});  ///< All before it has been given to a carrier at least once.
  BatchNumber confirmed;
  BatchNumber freed;  ///< No batch of the peer's can cross these any more.
  Fence
      next_fence;  ///< Waited for without being replaced, so that steady traffic cannot put it off for ever.
  Fence last_fence;
  MessageNumber last_number;
  Pacing pacing;

  BatchId applied;  ///< As of the last scan. The database has the truth.
  MessageNumber seen;
  std::optional<Time> last_contact;
  BatchNumber peer_confirmed;
  uint64_t news = 0;            ///< Counts the events that the peer should get a receipt for.
  uint64_t news_told = 0;       ///< The count when the last receipt was written.
  std::optional<Key> intruder;  ///< A second holder of the ticket, who has yet to be told.

  std::string hold;      ///< Why the next batch cannot be applied. Each pass tries again.
  std::string breakage;  ///< Why the two ends' histories no longer fit.
  std::string peer_trouble;
  std::string carrier_trouble;

  bool has_unconfirmed() const { return confirmed < made.number; }
  const std::string& trouble() const { return breakage.empty() ? hold : breakage; }
  void break_off(const std::string& why) {
    if (!breakage.empty()) return;
    breakage = why;
    ++news;
  }

  static auto fields(auto& self) {
    return std::tie(self.made, self.sent, self.confirmed, self.freed, self.next_fence, self.last_fence,
                    self.last_number, self.pacing, self.applied, self.seen, self.last_contact,
                    self.peer_confirmed, self.news, self.news_told, self.intruder, self.hold, self.breakage,
                    self.peer_trouble, self.carrier_trouble);
  }
};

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
