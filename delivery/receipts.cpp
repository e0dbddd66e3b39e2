#include "delivery/receipts.hpp"

#include <utility>

#include "delivery/epochs.hpp"
#include "delivery/inbox.hpp"
#include "delivery/outbox.hpp"
#include "delivery/site_trouble.hpp"
#include "delivery/strays.hpp"

namespace packmule {
namespace {

constexpr size_t longest_trouble = 300;
constexpr size_t longest_span = 40;

/// A restored site uses its numbers again, so a receipt is checked by its tokens.
bool fits_our_history(const StoreReader& store, LinkId link, const Stream& stream, const Receipt& receipt) {
  const BatchId made = stream.has_begun_epoch() ? stream.made : stream.epoch.start();
  if (receipt.applied.number > made.number || receipt.confirmed > stream.awaited_after().number) return false;
  if (!receipt.missing.empty() && receipt.missing.back().from > Place::after(made.number)) return false;
  if (receipt.applied.number == made.number) return receipt.applied == made;
  const auto batch = MadeBatches::get(store, link, receipt.applied.number);
  return !batch || batch->header.id == receipt.applied;
}

void confirm(StoreWriter& store, LinkId link, Stream& stream, const Receipt& receipt, Time now) {
  if (receipt.applied.number <= stream.confirmed) return;
  while (stream.confirmed < receipt.applied.number) {
    stream.confirmed = stream.confirmed.next();
    MadeBatch batch = MadeBatches::get(store, link, stream.confirmed).value();
    batch.confirmed = now;
    batch.confirmed_in = receipt.scan;
    MadeBatches::put(store, batch, link, stream.confirmed);
  }
  stream.sent = std::max(stream.sent, Place::after(stream.confirmed));
  stream.last_fence = {stream.confirmed, receipt.made.number};
  for (const Flight& flight : Flights::all(store, link)) {
    if (flight.span.to > Place::after(stream.confirmed)) continue;
    stream.pacing.round_trip = now - flight.sent;
    Flights::drop(store, link, flight);
  }
}

void mark_losses(StoreWriter& store, LinkId link, const Receipt& receipt) {
  for (Flight flight : Flights::all(store, link)) {
    const auto missing = std::ranges::upper_bound(receipt.missing, flight.span.from, {}, &Span::to);
    const bool is_told_of = missing != receipt.missing.end();  // A long list is cut short.
    flight.arrived = is_told_of && missing->from >= flight.span.to;
    flight.lost = is_told_of && !flight.arrived && flight.number <= receipt.seen;
    Flights::keep(store, link, flight);
  }
}

/// Returns false for a piece of a batch that has the number of another.
bool take_piece(StoreWriter& store, LinkId link, Stream& stream, const Piece& piece, Time now) {
  const BatchId id = piece.batch.id;
  if (id.number > stream.applied.number) return store_piece(store, link, stream, piece, now);
  return id.number < stream.forgotten_arrival.number || id == stream.forgotten_arrival ||
         has_arrived(store, link, id);
}

void take_receipt(StoreWriter& store, LinkId link, Stream& stream, MessageNumber number,
                  const Receipt& receipt, Time now) {
  if (stream.breakage.empty() && stream.has_begun_epoch()) confirm(store, link, stream, receipt, now);
  stream.peer_confirmed = std::max(stream.peer_confirmed, receipt.confirmed);
  stream.last_number =
      std::max(stream.last_number, receipt.seen);  // A pass may be killed before it notes a number.
  if (number < stream.seen) return;
  stream.seen = number;
  stream.last_contact = now;
  stream.peer_trouble = receipt.trouble.substr(0, longest_trouble);
  stream.peer_allows_sql = receipt.allows_sql;
  if (receipt.trouble.empty() && stream.breakage.empty()) stream.pacing.probes = 0;
  mark_losses(store, link, receipt);
}

void listen_for_clones(Stream& stream, const Message& message) {
  stream.voices.hear(message.voice, message.date);
  if (stream.voices.are_two() && !std::exchange(stream.has_clone, true)) ++stream.news;
}

}  // namespace

Receipt write_receipt(const StoreReader& store, const Link& link, const Stream& stream, size_t capacity) {
  // The cause of a stoppage may name what the peer must not know of.
  const bool is_stopped = !site_trouble(store).stoppage.empty();
  const auto trouble =
      is_stopped ? "the whole site has stopped; `packmule status` there says why" : stream.trouble();
  const bool asks = !link.leads_to_child() && !stream.breakage.empty();
  const BatchId start = stream.epoch.start();
  // A broken link's database may be anywhere, so it confirms nothing.
  return {.applied = stream.breakage.empty() ? stream.awaited_after() : start,
          .made = stream.has_begun_epoch() ? stream.made : start,
          .confirmed = stream.has_begun_epoch() ? stream.confirmed : start.number,
          .seen = stream.seen,
          .missing = missing_spans(store, link.id, stream.awaited_after().number,
                                   std::clamp<size_t>(capacity / 4 / longest_span, 1, 1000)),
          .trouble = trouble.substr(0, std::min(longest_trouble, capacity / 4)),
          .spent_epoch = asks ? std::optional(stream.spent_epoch) : std::nullopt,
          .allows_sql = link.allows_sql,
          .scan = link.leads_to_child() ? LastScan::get(store).value_or(Token()) : Token()};
}

void take_message(StoreWriter& store, const Link& link, const Envelope& envelope, const Message& message,
                  Time now) {
  change_stream(store, link.id, [&](Stream& stream) {
    if (message.purpose == Purpose::refusal) {
      stream.is_refused = stream.is_refused || !link.leads_to_child();
      return;
    }
    stream.is_forgotten = envelope.holder == 0;
    if (link.leads_to_child()) listen_for_clones(stream, message);
    const bool is_current = meet_epoch(store, link, stream, message);
    const bool fits = is_current && fits_our_history(store, link.id, stream, message.receipt);
    if (is_current && !fits) stream.break_off("the other end remembers batches that this site does not");
    for (const Piece& piece : message.pieces) {
      if (is_current && take_piece(store, link.id, stream, piece, now)) continue;
      if (is_current)
        stream.break_off(
            fmt::format("two different batches have the number {}", number_in_epoch(piece.batch.id.number)));
      store_stray(store, link.id, stream, piece, now);
    }
    if (!message.pieces.empty() || message.purpose == Purpose::probe)
      ++stream.news;  // Our last receipt may be lost.
    if (fits) take_receipt(store, link.id, stream, envelope.number, message.receipt, now);
  });
}

}  // namespace packmule
