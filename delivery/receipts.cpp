#include "delivery/receipts.hpp"

#include "delivery/inbox.hpp"
#include "delivery/outbox.hpp"
#include "delivery/site_trouble.hpp"

namespace packmule {
namespace {

constexpr size_t longest_trouble = 300;
constexpr size_t longest_span = 40;

/// A restored site uses its numbers again, so a receipt is checked by its tokens.
bool fits_our_history(const StoreReader& store, LinkId link, const Stream& stream, const Receipt& receipt) {
  if (receipt.applied.number > stream.made.number || receipt.confirmed > stream.applied.number) return false;
  if (receipt.applied.number == stream.made.number) return receipt.applied == stream.made;
  const auto batch = MadeBatches::get(store, link, receipt.applied.number);
  return !batch || batch->header.id == receipt.applied;
}

void confirm(StoreWriter& store, LinkId link, Stream& stream, const Receipt& receipt, Time now) {
  if (receipt.applied.number <= stream.confirmed) return;
  while (stream.confirmed < receipt.applied.number) {
    stream.confirmed = stream.confirmed.next();
    MadeBatch batch = MadeBatches::get(store, link, stream.confirmed).value();
    batch.confirmed = now;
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

void take_pieces(StoreWriter& store, LinkId link, Stream& stream, const Message& message) {
  for (const Piece& piece : message.pieces) {
    const BatchId& id = piece.batch.id;
    const bool fits = id.number > stream.applied.number
                          ? store_piece(store, link, piece)
                          : id.number < stream.applied.number || id == stream.applied;
    if (!fits)
      stream.break_off(fmt::format(
          "two different batches have the number {}: the other end was restored or copied", id.number.value));
  }
  if (!message.pieces.empty() || message.purpose == Purpose::probe)
    ++stream.news;  // Our last receipt may be lost.
}

}  // namespace

Receipt write_receipt(const StoreReader& store, LinkId link, const Stream& stream, size_t capacity) {
  // The cause of a stoppage may name what the peer must not know of.
  const bool is_stopped = !site_trouble(store).stoppage.empty();
  const auto trouble =
      is_stopped ? "the whole site has stopped; `packmule status` there says why" : stream.trouble();
  return {.applied = stream.applied,
          .made = stream.made,
          .confirmed = stream.confirmed,
          .seen = stream.seen,
          .missing = missing_spans(store, link, stream.applied.number,
                                   std::clamp<size_t>(capacity / 4 / longest_span, 1, 1000)),
          .trouble = trouble.substr(0, std::min(longest_trouble, capacity / 4))};
}

void take_message(StoreWriter& store, LinkId link, MessageNumber number, const Message& message, Time now) {
  change_stream(store, link, [&](Stream& stream) {
    const Receipt& receipt = message.receipt;
    if (message.purpose == Purpose::refusal)
      return stream.break_off("another site joined with this ticket first, and a ticket works once");
    if (!fits_our_history(store, link, stream, receipt)) {
      return stream.break_off(
          "the other end remembers batches that this site does not: this site was restored or copied");
    }
    take_pieces(store, link, stream, message);
    confirm(store, link, stream, receipt, now);
    stream.peer_confirmed = std::max(stream.peer_confirmed, receipt.confirmed);
    stream.last_number =
        std::max(stream.last_number, receipt.seen);  // A pass may be killed before it notes a number.
    if (number < stream.seen) return;
    stream.seen = number;
    stream.last_contact = now;
    stream.peer_trouble = receipt.trouble;
    if (receipt.trouble.empty()) stream.pacing.probes = 0;
    mark_losses(store, link, receipt);
  });
}

}  // namespace packmule
