#include "delivery/epochs.hpp"

#include "delivery/outbox.hpp"

namespace packmule {
namespace {

void enter(StoreWriter& store, LinkId link, Stream& stream, Epoch epoch) {
  stream.epoch = epoch;
  stream.seen = {};
  stream.pacing = {};
  stream.hold.clear();
  stream.peer_trouble.clear();
  if (stream.spent_epoch < epoch.count) stream.breakage.clear();
  ++stream.news;
  Flights::erase_all(store, link);
}

bool is_unanswered(const Message& message) {
  const BatchNumber start = message.epoch.start().number;
  return message.receipt.applied.number <= start && message.receipt.confirmed <= start;
}

}  // namespace

bool meet_epoch(StoreWriter& store, const Link& link, Stream& stream, const Message& message) {
  const uint32_t theirs = message.epoch.count;
  if (const auto spent = message.receipt.spent_epoch;
      spent && *spent >= stream.epoch.count && link.leads_to_child())
    stream.break_off("the child asks for their rows to be compared", *spent);
  if (message.epoch == stream.epoch) return true;
  if (theirs < stream.epoch.count) {
    ++stream.news;  // If it is no late message, its sender went back.
    return false;
  }
  if (!link.leads_to_child() && theirs > std::max(stream.epoch.count, stream.spent_epoch) &&
      is_unanswered(message)) {
    enter(store, link.id, stream, message.epoch);
    return true;
  }
  stream.break_off("the other end remembers a recovery that this site does not", theirs);
  return false;
}

void open_epoch(StoreWriter& store, LinkId link, Stream& stream, Epoch epoch, Time now) {
  enter(store, link, stream, epoch);
  restart_sending(store, link, stream, epoch.start(), now);
}

void restart_sending(StoreWriter& store, LinkId link, Stream& stream, BatchId start, Time now) {
  for (MadeBatch batch : made_after(store, link, stream.confirmed)) {
    batch.confirmed = now;
    MadeBatches::put(store, batch, link, batch.header.id.number);
  }
  stream.made = start;
  stream.confirmed = start.number;
  stream.sent = Place::after(start.number);
  stream.next_fence = stream.last_fence = {};
  Flights::erase_all(store, link);
}

}  // namespace packmule
