#include "links/positions.hpp"

#include "delivery/inbox.hpp"
#include "delivery/outbox.hpp"
#include "delivery/strays.hpp"
#include "links/ancestry.hpp"
#include "links/body_reader.hpp"
#include "messages/survey.hpp"

namespace packmule {
namespace {

/// What our own database has lost, and no child got, exists only in the queue.
void keep_own_undelivered(StoreWriter& store, LinkId link, BatchNumber delivered, Time now) {
  for (const MadeBatch& batch : made_after(store, link, delivered)) {
    if (batch.is_disowned && batch.header.errand == Errand::none && !batch.header.redefines)
      copy_as_stray(store, link, {batch.header, {}, now}, tape_of(batch.body));
  }
}

void close_epochs(StoreWriter& store, const Link& link, BatchNumber applied, const BatchHeader& first,
                  Time now) {
  ChunkDecoder decoder;
  BodyReader body(store, tape_of(link.id, first.id.number), first.size, decoder);
  body.next();
  Ancestry theirs;
  if (link.leads_to_child()) {
    const auto findings = body.read_record<Findings>();
    theirs = findings.ancestry;
    if (findings.parent_went_back) probe_all(store, link.id);
    for (const Token token : findings.disowned) vouch_for(store, link.id, token, now);
    keep_own_undelivered(store, link.id, findings.applied.number, now);
  } else {
    const auto survey = body.read_record<Survey>();
    theirs = survey.ancestry;
    if (!own_ancestry(store, link.id).has(survey.applied)) probe_all(store, link.id);
  }
  for (const Token token : theirs.tokens) vouch_for(store, link.id, token, now);
  std::vector<ArrivingBatch> unapplied;
  ArrivingBatches::each_from(store, link.id, applied.next(), [&](const ArrivingBatch& batch) {
    if (batch.header.id.number < first.id.number) unapplied.push_back(batch);
    return batch.header.id.number < first.id.number;
  });
  for (const ArrivingBatch& batch : unapplied) {
    if (theirs.has(batch.header.id)) vouch_for(store, link.id, batch.header.id.token, now);
    copy_as_stray(store, link.id, batch, tape_of(link.id, batch.header.id.number));
    ArrivingBatches::drop(store, link.id, batch.header.id.number);
  }
}

}  // namespace

bool leads_to(const StoreReader& store, LinkId link, const Stream& stream, BatchId position) {
  if (position.number <= stream.applied.number) return position == stream.applied;
  const auto kept = ArrivingBatches::get(store, link, position.number);
  return kept && kept->header.id == position && kept->is_whole() &&
         (epoch_of(position.number) == epoch_of(stream.applied.number) || begins_epoch(position.number));
}

void meet_strange_position(StoreWriter& store, LinkId link, Stream& stream, BatchId position) {
  const bool has_only_gone_on =
      position.number > stream.applied.number && epoch_of(position.number) == epoch_of(stream.applied.number);
  if (position.number > stream.applied.number || !has_arrived(store, link, position)) {
    forget_arrivals(store, link, position.number);
    stream.forgotten_arrival = position;
  }
  if (!has_only_gone_on && (epoch_of(position.number) >= stream.epoch.count || stream.has_begun_epoch()))
    stream.break_off("the database is not where the site's folder left it", epoch_of(position.number));
  stream.applied = position;
  ++stream.news;
}

void note_applied(StoreWriter& store, const Link& link, Stream& stream, BatchId position, Time now) {
  if (position == stream.applied) return;
  if (begins_epoch(position.number))
    close_epochs(store, link, stream.applied.number,
                 ArrivingBatches::get(store, link.id, position.number).value().header, now);
  stream.applied = position;
  ++stream.news;
}

}  // namespace packmule
