#include <utility>

#include "apply/from_parent.hpp"
#include "apply/inquest.hpp"
#include "apply/key_blocks.hpp"
#include "links/application.hpp"
#include "links/doubts.hpp"
#include "links/providing.hpp"
#include "links/records.hpp"
#include "links/scripts.hpp"

namespace packmule {
namespace {

class AtChild final : public Application {
 public:
  AtChild(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
          const Offenders& left_out)
      : Application(place, link, batches, left_out),
        opens_(begins_epoch(batches.front().id.number)),
        has_children_(Subscriptions::first(store_).has_value()),
        providing_(*transaction_, catalog_, {opens_ && mishap_of(store_, link.id).adopts, link.allows_sql}) {
    if (epoch_of(batches.front().id.number) > 0) footing_ = Footing::read(*transaction_);
    applier_ = make_childs_applier(bench_, has_children_, footing_.has_value());
  }

 private:
  const Mappings& mappings() const override { return providing_.mappings(); }
  const Table& table(TableId id) const override { return providing_.table(id); }

  void read_sent(ChangeIndex& index) override {
    index_sent(store_, link_.id, batches_.front().base, mappings(), table_of_, Detail::whole_changes, index);
  }

  bool take_own_kind(BodyReader& body, const BatchHeader& batch) override {
    const ChunkKind kind = body.header().kind;
    const bool is_first = std::exchange(is_first_chunk_, false);
    if (batch.errand == Errand::survey && is_first != (kind == ChunkKind::survey)) malformed("survey");
    if (kind == ChunkKind::survey && batch.errand == Errand::survey) {
      meet(body.read_record<Survey>());
    } else if (kind == ChunkKind::checksums && batch.errand == Errand::survey) {
      body.read_record<TableChecksums>();  // The next scan answers, and must find nothing that it cannot
                                           // read.
    } else if (kind == ChunkKind::script && batch.errand != Errand::none) {
      Script& script = (footing_ ? footing_->scripts : scripts_).emplace_back(body.read_record<Script>());
      script.may_have_run = script.may_have_run || (opens_ && footing_->went_back && !script.is_unheard);
    } else if (kind == ChunkKind::definition && batch.redefines) {
      provide(body.read_definition());
    } else if ((kind == ChunkKind::withdrawal || kind == ChunkKind::release) && batch.redefines) {
      withdraw(body, batch);
    } else {
      return false;
    }
    return true;
  }

  void meet(const Survey& survey) {
    if (opens_ != (survey.aim == Aim::recover) || !std::ranges::is_sorted(survey.ancestry.tokens))
      malformed("survey");
    if (!opens_) return;
    if (!footing_) footing_ = Footing{applied_};
    const auto unapplied = made_after(store_, link_.id, survey.applied.number);
    footing_->went_back = footing_->went_back || !own_ancestry(store_, link_.id).has(survey.applied) ||
                          std::ranges::any_of(unapplied, &MadeBatch::is_disowned);
    // A column that the parent lacks because it went back may hold the only copy of its values.
    keeps_columns_ =
        !find_divergence(store_, link_.id, footing_->level_at, applied_, survey.ancestry).is_none();
  }

  void provide(const TableDefinition& definition) {
    if (opens_) footing_->meet(providing_.bindings(), definition.table);
    const Table& ours = providing_.provide(definition, keeps_columns_);
    if (ours.key_blocks)
      key_floors_[ours.id] = static_cast<int64_t>(std::min<uint64_t>(definition.key_floor, last_managed_key));
  }

  void withdraw(const BodyReader& body, const BatchHeader& batch) {
    const Table& ours = table_of_chunk(body);
    providing_.withdraw(body.header().table, batch.id.number);
    if (body.header().kind == ChunkKind::release) return;
    from_ = {batch.base};
    WholeTable(ours, place_.store.folder()).each_unlisted(*transaction_, [&](Changes& absences) {
      apply(ours, absences);
    });
  }

  void apply(const Table& ours, Changes& changes) override {
    Application::apply(ours, changes);
    if (!footing_ || !footing_->went_back || !has_children_ || !has_sums(ours.rules())) return;
    for (size_t i = 0; i < changes.size(); ++i) {
      if (settles(changes.actions[i])) brought_back_.push_back(Doubt::on(ours, changes.after[i]));
    }
  }

  void conclude() override {
    const BatchHeader& last = batches_.back();
    if (opens_) providing_.withdraw_others(last.id.number);
    if (batches_.front().redefines) record_provided(*transaction_, providing_.bindings());
    if (footing_) {
      const bool is_ruled_on =
          last.errand == Errand::script && epoch_of(last.base) == epoch_of(last.id.number);
      Footing::write(*transaction_, is_ruled_on ? std::nullopt : footing_);
      update_doubts(*transaction_, store_, link_.id, std::move(brought_back_), true);
      if (is_ruled_on) scripts_ = std::move(footing_->scripts);
    }
    attempt_.warnings = run_scripts(*transaction_, link_, scripts_, bench_.left_out, bench_.found);
  }

  bool opens_;
  bool has_children_;
  Providing providing_;
  std::optional<Footing> footing_;
  bool is_first_chunk_ = true;
  bool keeps_columns_ = false;
  std::vector<Script> scripts_;
  std::vector<Doubt> brought_back_;
};

}  // namespace

Attempt apply_at_child(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
                       const Offenders& left_out, Ending ending) {
  return AtChild(place, link, batches, left_out).run(ending);
}

}  // namespace packmule
