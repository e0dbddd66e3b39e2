#include "links/answering.hpp"

#include <bit>

#include "links/body_reader.hpp"
#include "links/footing.hpp"
#include "links/records.hpp"
#include "links/retelling.hpp"
#include "publications/checksums.hpp"

namespace packmule {
namespace {

class Answering {
 public:
  Answering(const Workplace& place, Catalog& catalog, Press& press, Snapshot& snapshot, LinkId parent)
      : store_(place.store.read()),
        catalog_(catalog),
        snapshot_(snapshot),
        link_(parent),
        stream_(stream_of(store_, parent)),
        mishap_(mishap_of(store_, parent)),
        bindings_(provided_tables(snapshot)),
        mappings_(mappings_of(bindings_, catalog, Place::never().batch)),
        out_(press, Way::up) {}

  StagedBody write(const BatchHeader& batch, Token scan, const std::vector<MadeBatch>& fresh) {
    BodyReader body(store_, tape_of(link_, batch.id.number), batch.size, decoder_);
    body.next();
    survey_ = body.read_record<Survey>();
    if (begins_epoch(batch.id.number)) {
      tell_history(scan, fresh);
    } else {
      out_.mark(ChunkKind::findings, {}, to_bytes(Findings{survey_.aim, survey_.seed}));
    }
    while (body.next()) {
      if (body.header().kind == ChunkKind::checksums)
        compare(body.header().table, body.read_record<TableChecksums>());
    }
    send_overwritten();
    out_.cut();
    return out_.bodies().front();
  }

 private:
  void tell_history(Token scan, const std::vector<MadeBatch>& fresh) {
    const BatchId theirs = survey_.applied;
    footing_ = Footing::read(snapshot_).value_or(Footing());
    const Divergence divergence =
        find_divergence(store_, link_, footing_.level_at, stream_.applied, survey_.ancestry);
    has_hole_ = mishap_.has_hole || footing_.is_renumbered || mishap_.unkept.value_or(theirs) != theirs ||
                theirs.number < stream_.forgotten_made.number;
    Findings findings{mishap_.adopts && !theirs.number ? Aim::adopt : Aim::recover,
                      survey_.seed,
                      ancestry_toward(store_, link_, theirs, scan),
                      footing_.level_at,
                      divergence.common,
                      !divergence.is_none() || theirs.number < stream_.freed};
    may_all_hold_news_ = has_hole_ || !divergence.common || findings.aim == Aim::adopt;
    auto batches = unapplied_batches();
    findings.has_moved_on = stream_.applied != footing_.level_at;
    findings.has_crossed = std::ranges::any_of(
        divergence.lost, [&](const BatchHeader& lost) { return lost.base < theirs.number; });
    list_scans(batches, divergence, findings);
    out_.mark(ChunkKind::findings, {}, to_bytes(findings));
    if (footing_.is_renumbered) return;
    batches.insert(batches.end(), fresh.begin(), fresh.end());
    replay(batches);
    lost_ = divergence.lost;
    has_fresh_ = !fresh.empty();
    for (const BatchHeader& lost : lost_)
      retelling_.name_rows(tape_of(link_, lost.id.number), lost, may_hold_news_);
  }

  /// Lists that are cut short cost only entries in the conflict log.
  static void list_scans(const std::vector<MadeBatch>& unapplied, const Divergence& divergence,
                         Findings& findings) {
    constexpr size_t most_listed = 200'000;
    std::map<Token, BatchNumber> sights;
    for (const MadeBatch& batch : unapplied) {
      if (batch.is_disowned && findings.disowned.size() < most_listed)
        findings.disowned.push_back(batch.header.id.token);
      if (batch.confirmed_in) sights[batch.confirmed_in] = batch.header.id.number;
    }
    for (const BatchHeader& lost : divergence.lost) {
      if (!lost.alone) sights[lost.id.token] = std::max(sights[lost.id.token], lost.base);
    }
    for (const auto& [scan, applied] : sights) {
      if (findings.sights.size() < most_listed) findings.sights.push_back({scan, applied});
    }
  }

  /// As far as we can tell. The parent passes over any that it has.
  std::vector<MadeBatch> unapplied_batches() const {
    const BatchId theirs = survey_.applied;
    const auto kept = MadeBatches::get(store_, link_, theirs.number);
    const bool is_known = kept ? kept->header.id == theirs : theirs == stream_.forgotten_made;
    return made_after(store_, link_, is_known ? theirs.number : std::min(theirs.number, stream_.freed));
  }

  void replay(const std::vector<MadeBatch>& batches) {
    Token chain = survey_.applied.token;
    bool chains = is_own_batch(store_, link_, survey_.applied);
    for (const MadeBatch& batch : batches) {
      const BatchHeader& header = batch.header;
      chains = header.id.number > survey_.applied.number &&
               (begins_epoch(header.id.number) ? chains : header.previous == chain);
      if (chains) chain = header.id.token;
      if (begins_epoch(header.id.number) && stream_.applied != footing_.level_at)
        passed_over_.push_back(batch);
      if (header.errand != Errand::none) continue;
      // Past a hole, changes would come before the older ones that only the rows can show.
      if (!has_hole_ || chains || batch.is_disowned) {
        retelling_.send_again(batch, {header.id, batch.is_disowned, chains});
      } else {
        passed_over_.push_back(batch);
      }
    }
  }

  /// Writes that may be nowhere else. They go last, so that what the rows have brought back is not logged.
  void send_overwritten() {
    for (const MadeBatch& batch : passed_over_) {
      const BatchHeader& header = batch.header;
      const bool is_answer = header.errand != Errand::none;
      if (!is_answer && header.id.number > stream_.confirmed && header.base < footing_.level_at.number) {
        retelling_.send_again(batch, {header.id, true});  // The parent's writes may have overtaken it here.
        continue;
      }
      retelling_.send_to_log(tape_of(batch.body), header, [&](Change change, Row current) {
        return is_answer ? !exists(current) || !agree(current, change.after)
                         : change.action == Action::erase && !exists(current);
      });
    }
    // An update that found its row deleted here would have won against that, had the parent not lost it.
    for (const BatchHeader& lost : lost_) {
      if (lost.base >= stream_.made.number && !has_fresh_) continue;
      retelling_.send_to_log(tape_of(link_, lost.id.number), lost, [](Change change, Row current) {
        return change.action == Action::update && !exists(current);
      });
    }
  }

  RowHasher hasher_for(const Binding& binding, const Table& ours) const {
    std::vector<RowHasher::Source> sources;
    for (size_t i = 0; i < binding.own_ids.size(); ++i) {
      const Column& theirs = binding.theirs.columns[i];
      sources.push_back({theirs.kind, footing_.is_fresh(binding.theirs.id, theirs.id)
                                          ? std::nullopt
                                          : ours.find(binding.own_ids[i])});
    }
    return {sources, ours.key_width, survey_.seed};
  }

  void compare(TableId id, const TableChecksums& theirs) {
    const bool may_hold_news = may_all_hold_news_ || may_hold_news_.contains(id);
    const auto count = static_cast<uint32_t>(std::min<size_t>(theirs.sums.size() / 8, most_ranges));
    if (!mappings_.contains(id) || !std::has_single_bit(count) || (theirs.is_up_only && !may_hold_news))
      return;
    const Mapping& all = mappings_.at(id);
    const Table& table = *catalog_.find(all.table);
    RowHasher hasher = hasher_for(bindings_.at(id), table);
    RangeSums sums(count);
    snapshot_.read_table(table, [&](const Rows& rows) {
      for (size_t i = 0; i < rows.size(); ++i) sums.add(hasher.digest(rows[i]));
    });
    const Mapping filled = all.only([&](size_t i) { return !footing_.is_fresh(id, all.column_ids[i]); });
    const Ranges ranges{count, differing_ranges(sums.fold(count), theirs.sums, all.kinds.empty()),
                        may_hold_news, filled.columns.size() < all.columns.size()};
    if (ranges.differing.empty()) return;
    out_.start(filled, table.key_width);
    out_.mark(ChunkKind::ranges, id, to_bytes(ranges));
    snapshot_.read_table(table, [&](const Rows& rows) {
      for (size_t i = 0; i < rows.size(); ++i) {
        if (std::ranges::binary_search(ranges.differing, hasher.range_of(rows[i], count)))
          out_.add({Action::insert, {}, rows[i]}, table.key(rows[i]));
      }
    });
    out_.end_whole(Gap::unseen);
    // Such a column has been here since an earlier opening, and may have been written in the hole.
    if (ranges.lacks_values && has_hole_ && stream_.applied != footing_.level_at) {
      retelling_.send_values_to_log(table, all.only([&](size_t i) {
        return i < table.key_width || footing_.is_fresh(id, all.column_ids[i]);
      }));
    }
  }

  StoreReader store_;
  Catalog& catalog_;
  Snapshot& snapshot_;
  LinkId link_;
  Stream stream_;
  Mishap mishap_;
  Bindings bindings_;
  Mappings mappings_;
  BodyWriter out_;
  ChunkDecoder decoder_;
  Survey survey_;
  Footing footing_;
  bool has_hole_ = false;
  bool may_all_hold_news_ = false;
  std::set<TableId> may_hold_news_;
  Retelling retelling_{store_, catalog_, snapshot_, mappings_, out_};
  std::vector<MadeBatch> passed_over_;  // Batches past a hole, and an answer on which there was no ruling.
  std::vector<BatchHeader> lost_;
  bool has_fresh_ = false;
};

}  // namespace

StagedBody write_findings(const Workplace& place, Catalog& catalog, Press& press, Snapshot& snapshot,
                          LinkId parent, const BatchHeader& survey, Token scan,
                          const std::vector<MadeBatch>& fresh) {
  press.staging.flush();
  return Answering(place, catalog, press, snapshot, parent).write(survey, scan, fresh);
}

}  // namespace packmule
