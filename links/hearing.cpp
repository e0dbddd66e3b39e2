#include "links/hearing.hpp"

#include "links/ancestry.hpp"
#include "links/doubts.hpp"
#include "links/records.hpp"

namespace packmule {

Hearing::Hearing(const Workplace& place, const StoreReader& store, Transaction& transaction, LinkId link,
                 const BatchHeader& batch, BatchId applied, const Mappings& mappings, const TableOf& table_of)
    : store_(store),
      transaction_(transaction),
      link_(link),
      applied_(applied),
      inquest_(place.store.folder()),
      base_(batch.base) {
  ChunkDecoder decoder;
  BodyReader body(store, tape_of(link, batch.id.number), batch.size, decoder);
  if (!body.next() || body.header().kind != ChunkKind::findings) malformed("findings");
  findings_ = body.read_record<Findings>();
  if (begins_epoch(batch.id.number) != (findings_.aim >= Aim::recover) ||
      !std::ranges::is_sorted(findings_.ancestry.tokens))
    malformed("findings");
  inquest_.aim = findings_.aim == Aim::adopt && applied.number ? Aim::recover : findings_.aim;
  inquest_.survey = batch.base;
  inquest_.numbers = place.numbers;
  if (findings_.aim >= Aim::recover) recall(batch, mappings, table_of);
}

void Hearing::recall(const BatchHeader& batch, const Mappings& mappings, const TableOf& table_of) {
  const Divergence divergence = find_divergence(store_, link_, applied_, applied_, findings_.ancestry);
  const auto& common = findings_.common;
  base_ = std::min(common.value_or(BatchId()).number, batch.base);
  common_ = divergence.common.value_or(BatchId()).number;
  inquest_.knows_base = common.has_value();
  inquest_.knows_lost = divergence.common.has_value();
  inquest_.is_blind = !inquest_.knows_lost || !common ||
                      common->number < stream_of(store_, link_).complete_from ||
                      !is_own_batch(store_, link_, *common);
  inquest_.went_back = findings_.parent_went_back;
  inquest_.has_moved_on = findings_.has_moved_on;
  for (const auto& [scan, applied] : findings_.sights) inquest_.sights[scan] = applied;
  inquest_.has_other_history =
      findings_.has_crossed ||
      (applied_.number &&
       epoch_of(applied_.number) < epoch_of(std::max(findings_.ancestry.floor, findings_.applied.number)));
  inquest_.doubted = doubted_rows(transaction_, link_);
  for (const auto& [id, binding] : provided_tables(transaction_)) inquest_.provided.insert(binding.table);

  ChunkDecoder decoder;
  BodyIndexer lost(link_, mappings, table_of, Detail::whole_changes, inquest_.lost);
  BodyIndexer news(link_, mappings, table_of, Detail::keys, inquest_.news);
  for (const BatchHeader& each : divergence.lost) {
    if (each.errand != Errand::none && !begins_epoch(each.id.number)) continue;
    for (BodyReader body(store_, tape_of(link_, each.id.number), each.size, decoder); body.next();)
      lost.add(body, each.id.number);
  }
  BodyIndexer* section = nullptr;
  Token scan;
  for (BodyReader body(store_, tape_of(link_, batch.id.number), batch.size, decoder);
       body.next() && body.header().kind != ChunkKind::ranges;) {
    if (body.header().kind == ChunkKind::replay) {
      const auto replay = body.read_record<Replay>();
      section = replay.is_disowned && warrant_for(replay) ? &lost : nullptr;
    } else if (body.header().kind == ChunkKind::news) {
      section = &news;
      scan = body.read_record<Token>();
    } else if (section != nullptr) {
      section->add(body, {scan.value});
    }
  }
}

std::optional<Warrant> Hearing::warrant_for(const Replay& replay) const {
  if (inquest_.aim < Aim::recover) malformed("findings: they replay a batch");
  const BatchNumber number = replay.batch.number;
  if ((!replay.is_disowned && number <= common_) ||
      (number <= applied_.number && has_arrived(store_, link_, replay.batch)))
    return std::nullopt;
  return replay.chains ? Warrant::chained : replay.is_disowned ? Warrant::none : Warrant::doubtful;
}

void Hearing::close() {
  if (inquest_.aim >= Aim::recover)
    return update_doubts(transaction_, store_, link_, std::move(inquest_.brought_back),
                         epoch_of(findings_.applied.number) > epoch_of(applied_.number));
  record_verification(transaction_, link_,
                      {inquest_.survey, inquest_.differing, inquest_.aim == Aim::repair});
}

}  // namespace packmule
