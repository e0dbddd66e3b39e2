#include <bit>

#include "apply/from_child.hpp"
#include "links/application.hpp"
#include "links/hearing.hpp"
#include "links/orphaned_values.hpp"
#include "publications/checksums.hpp"

namespace packmule {
namespace {

class AtParent final : public Application {
 public:
  AtParent(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
           const Offenders& left_out)
      : Application(place, link, batches, left_out) {
    const BatchHeader& first = batches.front();
    const auto grants =
        granted_since(store_, link.id, begins_epoch(first.id.number) ? BatchNumber() : first.base);
    if (batches.size() > 1 && grants != granted_since(store_, link.id, batches.back().base))
      throw Error(Remedy::hold_link,
                  "batches that were written under different subscriptions cannot be joined");
    const bool only_compares = first.errand == Errand::findings && !begins_epoch(first.id.number);
    shares_ = only_compares ? catalog_.shares(granted(store_, link.id)) : catalog_.widest_shares(grants);
    present_ = &catalog_.shares(granted(store_, link.id));
    mappings_ = mappings_of(shares_);
    applier_ = make_parents_applier(bench_, store_, catalog_, shares_, *present_);
    if (first.errand != Errand::findings) return;
    hearing_.emplace(place, store_, *transaction_, link.id, first, applied_, mappings_, table_of_);
  }
  ~AtParent() override { applier_.reset(); }

 private:
  const Mappings& mappings() const override { return mappings_; }
  const Table& table(TableId id) const override { return *catalog_.find(id); }

  void read_sent(ChangeIndex& index) override {
    const bool recovers = begins_epoch(batches_.front().id.number);
    index_sent(store_, link_.id, hearing_ ? hearing_->base() : batches_.front().base, mappings_, table_of_,
               recovers ? Detail::whole_changes : Detail::keys, index,
               recovers ? Lookback::all_kept : Lookback::unfreed);
  }

  bool take_own_kind(BodyReader& body, const BatchHeader&) override {
    if (!hearing_) return false;
    const ChunkKind kind = body.header().kind;
    if (kind == ChunkKind::findings || kind == ChunkKind::news || kind == ChunkKind::replay) {
      const auto replay =
          kind == ChunkKind::replay ? std::optional(body.read_record<Replay>()) : std::nullopt;
      begin_section(replay ? hearing_->warrant_for(*replay) : std::nullopt, true, false);
      if (replay) from_.replayed = replay->batch.number;
      return true;
    }
    // A table may have left the link, and its rows are then still the child's own.
    if (!mappings_.contains(body.header().table)) return true;
    if (kind != ChunkKind::ranges) return !from_.warrant;
    begin_ranges(body);
    return true;
  }

  void begin_section(std::optional<Warrant> warrant, bool may_hold_news, bool lacks_values) {
    applier_->end_batch();
    from_ = {.base = hearing_->base(),
             .inquest = &hearing_->inquest(),
             .warrant = warrant,
             .may_hold_news = may_hold_news,
             .lacks_values = lacks_values};
  }

  void begin_ranges(BodyReader& body) {
    const auto ranges = body.read_record<Ranges>();
    if (!std::has_single_bit(ranges.count) || !std::ranges::is_sorted(ranges.differing)) malformed("ranges");
    const Table& ours = table_of_chunk(body);
    begin_section(std::nullopt, ranges.may_hold_news, ranges.lacks_values);
    begin_whole(
        ours, Gap::unseen,
        [ranges, hasher = RowHasher(ours, shares_.at(ours.id).sent, hearing_->seed())](Row row) mutable {
          return std::ranges::binary_search(ranges.differing, hasher.range_of(row, ranges.count));
        });
  }

  void look_over(const Table& ours, const ChangeChunk& chunk) override {
    log_orphaned_values(bench_, ours, mappings_.at(chunk.table), chunk);
  }

  void conclude() override {
    if (hearing_) hearing_->close();
  }

  Shares shares_;
  const Shares* present_ = nullptr;
  Mappings mappings_;
  std::optional<Hearing> hearing_;
};

}  // namespace

Attempt apply_at_parent(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
                        const Offenders& left_out, Ending ending) {
  return AtParent(place, link, batches, left_out).run(ending);
}

}  // namespace packmule
