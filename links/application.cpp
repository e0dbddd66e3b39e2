#include "links/application.hpp"

#include "apply/key_blocks.hpp"
#include "delivery/inbox.hpp"
#include "links/records.hpp"
#include "links/relayed.hpp"

namespace packmule {

Application::Application(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
                         const Offenders& left_out)
    : place_(place),
      link_(link),
      batches_(batches),
      store_(place.store.read()),
      transaction_(place.database.begin(LastScan::get(store_).value())),
      catalog_(store_, place.database),
      applied_(applied_batch(*transaction_, link.id)),
      table_of_([this](TableId id) -> const Table& { return table(id); }),
      past_(
          *transaction_, link.id, place.store.folder(), [this](ChangeIndex& index) { read_sent(index); },
          [this](ChangeIndex& index) { index_relayed(store_, *transaction_, catalog_, link_.id, index); }),
      bench_{*transaction_,       past_, link.id, link.peer, place.clock.now(), left_out, attempt_.offenders,
             place.store.folder()} {
  const BatchHeader& first = batches.front();
  if (begins_epoch(first.id.number)
          ? applied_ != stream_of(store_, link.id).applied
          : applied_.number.next() != first.id.number || applied_.token != first.previous)
    throw Error(Remedy::try_later, "an earlier pass committed after this one began",
                "Nothing is lost. Run again.");
  const Errand first_errand = link.leads_to_child() ? Errand::findings : Errand::survey;
  if (begins_epoch(first.id.number) && first.errand != first_errand)
    malformed("batch: it cannot begin an epoch");
}

Attempt Application::run(Ending ending) {
  for (const BatchHeader& batch : batches_) bytes_in_all_ += batch.size;
  for (const BatchHeader& batch : batches_) write(batch);
  applier_->finish();
  if (attempt_.offenders.size() > 0) return std::move(attempt_);
  for (const auto& [id, floor] : key_floors_) {
    if (ending == Ending::commit)
      keep_keys_in_blocks(*transaction_, table(id), place_.numbers, floor, bench_.now);
  }
  conclude();
  if (attempt_.offenders.size() > 0 || ending == Ending::roll_back) return std::move(attempt_);
  record_applied(*transaction_, link_.id, batches_.back().id);
  transaction_->commit();  // A crash after this line costs only a repeat.
  return std::move(attempt_);
}

void Application::write(const BatchHeader& batch) {
  begin_batch(batch);
  for (BodyReader body(store_, tape_of(link_.id, batch.id.number), batch.size, decoder_); body.next();) {
    if (body.header().kind == ChunkKind::notice) continue;
    if (whole_ || !take_own_kind(body, batch)) take_rows(body);
    place_.report.headway(Headway{link_.peer.text() + ": applying", "change", attempt_.changes}.with_share(
        bytes_done_ + body.bytes_read(), bytes_in_all_));
  }
  read_ahead_.finish();
  bytes_done_ += batch.size;
  if (whole_) malformed("batch: a whole table does not end");
  applier_->end_batch();
}

const Table& Application::table_of_chunk(const BodyReader& body) const {
  const auto mapping = mappings().find(body.header().table);
  if (mapping == mappings().end()) malformed("change: its table is not on this link");
  return table(mapping->second.table);
}

void Application::begin_whole(const Table& ours, Gap gap, std::function<bool(Row)> covers) {
  whole_.emplace(ours, place_.store.folder(), std::move(covers));
  from_.gap = gap;
}

void Application::take_rows(BodyReader& body) {
  const ChunkKind kind = body.header().kind;
  if (kind != ChunkKind::changes && kind != (whole_ ? ChunkKind::whole_ends : ChunkKind::whole_begins))
    malformed("batch: a chunk is out of place");
  const Table& ours = table_of_chunk(body);
  if (whole_ && !whole_->is_of(ours)) malformed("batch: a whole table does not end where it should");
  if (kind == ChunkKind::whole_begins) return begin_whole(ours, body.read_record<Gap>());
  if (kind == ChunkKind::whole_ends) {
    from_.kinds.clear();
    whole_->each_unlisted(*transaction_, [&](Changes& absences) { apply(ours, absences); });
    whole_.reset();
    from_.gap.reset();
    return;
  }
  ChangeChunk& chunk = read_ahead_.read(body);
  if (!whole_) look_over(ours, chunk);
  from_.kinds = widen(chunk, mappings().at(body.header().table), ours);
  apply(ours, chunk.changes);
  if (whole_) whole_->list(chunk.changes);
}

void Application::apply(const Table& ours, Changes& changes) {
  attempt_.changes += changes.size();
  applier_->apply(ours, changes, from_);
  if (ours.key_blocks) key_floors_.try_emplace(ours.id);
}

Attempt apply_batches(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
                      const Offenders& left_out, Ending ending) {
  return retrying([&] {
    return (link.leads_to_child() ? apply_at_parent : apply_at_child)(place, link, batches, left_out, ending);
  });
}

}  // namespace packmule
