#include "links/apply_batches.hpp"

#include "apply/from_child.hpp"
#include "apply/from_parent.hpp"
#include "apply/key_blocks.hpp"
#include "apply/whole_table.hpp"
#include "delivery/inbox.hpp"
#include "links/body_reader.hpp"
#include "links/records.hpp"
#include "links/sent.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

class Application {
 public:
  Application(const Workplace& place, const Link& link, BatchNumber earliest_base, const Offenders& left_out)
      : place_(place),
        link_(link),
        store_(place.store.read()),
        transaction_(place.database.begin(LastScan::get(store_).value())),
        catalog_(store_, place.database),
        past_(*transaction_, link.id, place.store.folder(),
              [this, earliest_base](ChangeIndex& index) {
                const auto detail = link_.leads_to_child() ? Detail::keys : Detail::whole_changes;
                index_sent(
                    store_, link_.id, earliest_base,
                    mappings_, [this](TableId id) -> auto& { return table(id); }, detail, index);
              }),
        bench_{
            *transaction_,       past_, link.id, link.peer, place.clock.now(), left_out, attempt_.offenders,
            place.store.folder()} {
    if (link.leads_to_child()) {
      shares_ = catalog_.widest_shares(granted_since(store_, link.id, earliest_base));
      mappings_ = mappings_of(shares_);
      applier_ = make_parents_applier(bench_, store_, catalog_, shares_);
    } else {
      bindings_ = provided_tables(*transaction_);
      mappings_ = mappings_of(bindings_, catalog_, {});
      applier_ = make_childs_applier(bench_, Subscriptions::first(store_).has_value());
    }
  }

  Attempt run(std::span<const BatchHeader> batches, Ending ending) {
    const BatchId applied = applied_batch(*transaction_, link_.id);
    if (applied.number.next() != batches.front().id.number || applied.token != batches.front().previous)
      throw Error(Remedy::try_later, "an earlier pass committed after this one began",
                  "Nothing is lost. Run again.");
    if (granted_since(store_, link_.id, batches.front().base) !=
        granted_since(store_, link_.id, batches.back().base))
      throw Error(Remedy::hold_link,
                  "batches that were written under different subscriptions cannot be joined");
    for (const BatchHeader& batch : batches) write(batch);
    applier_->finish();
    if (attempt_.offenders.size() > 0 || ending == Ending::roll_back) return std::move(attempt_);
    for (const auto& [id, floor] : key_floors_)
      keep_keys_in_blocks(*transaction_, table(id), place_.numbers, floor, bench_.now);
    if (batches.front().redefines && !link_.leads_to_child()) record_provided(*transaction_, bindings_);
    record_applied(*transaction_, link_.id, batches.back().id);
    transaction_->commit();  // A crash after this line costs only a repeat.
    return std::move(attempt_);
  }

 private:
  void write(const BatchHeader& batch) {
    std::optional<WholeTable> whole;
    Provenance from{batch.base};
    for (BodyReader body(store_, tape_of(link_.id, batch.id.number), batch.size, decoder_); body.next();) {
      const ChunkKind kind = body.header().kind;
      if (kind == ChunkKind::notice) continue;
      if ((kind == ChunkKind::definition || kind > ChunkKind::notice) &&
          (link_.leads_to_child() || !batch.redefines))
        malformed("batch: it may define no table");
      if (kind == ChunkKind::definition) {
        provide(body.read_definition());
        continue;
      }
      const auto mapping = mappings_.find(body.header().table);
      if (mapping == mappings_.end()) malformed("change: its table is not on this link");
      const Table& ours = table(mapping->second.table);
      if (whole ? kind == ChunkKind::whole_begins || !whole->is_of(ours) : kind == ChunkKind::whole_ends)
        malformed("batch: a whole table does not end where it should");
      if (kind > ChunkKind::notice) {
        withdraw(mapping->first, batch, kind == ChunkKind::withdrawal);
      } else if (kind == ChunkKind::whole_begins) {
        whole.emplace(ours, place_.store.folder());
        from = {batch.base, {}, body.read_gap()};
      } else if (kind == ChunkKind::whole_ends) {
        from.kinds.clear();
        whole->each_unlisted(*transaction_, [&](Changes& absences) { apply(ours, absences, from); });
        whole.reset();
        from.gap.reset();
      } else {
        body.read(chunk_);
        from.kinds = widen(chunk_, mapping->second, ours);
        apply(ours, chunk_.changes, from);
        if (whole) whole->list(chunk_.changes);
      }
    }
    applier_->end_batch();
  }

  void apply(const Table& ours, Changes& changes, const Provenance& from) {
    attempt_.changes += changes.size();
    applier_->apply(ours, changes, from);
    if (ours.key_blocks) key_floors_.try_emplace(ours.id);
  }

  void withdraw(TableId theirs, const BatchHeader& batch, bool takes_rows) {
    Binding& binding = bindings_.at(theirs);
    binding.withdrawn = batch.id.number;
    if (!takes_rows) return;
    const Table& ours = table(binding.table);
    WholeTable(ours, place_.store.folder()).each_unlisted(*transaction_, [&](Changes& absences) {
      apply(ours, absences, {batch.base});
    });
  }

  /// A table that left the link and came back has another id at the parent.
  std::optional<Binding> take_binding(const Table& theirs) {
    const auto found = std::ranges::find_if(
        bindings_, [&](const auto& each) { return same_name(each.second.theirs.name, theirs.name); });
    if (found == bindings_.end()) return std::nullopt;
    mappings_.erase(found->first);
    return bindings_.extract(found).mapped();
  }

  void provide(TableDefinition definition) {
    const Table theirs = definition.table;
    const auto earlier = take_binding(theirs);
    const Table before = earlier ? table(earlier->table) : Table();
    Table named = earlier ? earlier->in_own_names(theirs, before) : theirs;
    const auto changes = earlier ? std::optional(earlier->changes_for(theirs, before)) : std::nullopt;
    for (size_t i = 0; earlier && transaction_->is_created(before.id) && i < named.width(); ++i) {
      const auto is_renamed = [&](const auto& each) { return each.second == theirs.columns[i].name; };
      if (std::ranges::any_of(changes->renamed, is_renamed))
        named.rename_column(static_cast<ColumnIndex>(i), theirs.columns[i].name);
    }
    definition.table = named;
    const Table ours = transaction_->provide(definition, changes);
    const Binding& binding = bindings_[theirs.id] =
        earlier ? bind_again(*earlier, before, theirs, ours) : bind_table(theirs, ours);
    mappings_[theirs.id] = mapping_of(binding, ours);
    provided_[ours.id] = ours;
    if (ours.key_blocks)
      key_floors_[ours.id] = static_cast<int64_t>(std::min<uint64_t>(definition.key_floor, last_managed_key));
  }

  const Table& table(TableId id) const {
    return provided_.contains(id) ? provided_.at(id) : *catalog_.find(id);
  }

  const Workplace& place_;
  const Link& link_;
  StoreReader store_;
  std::unique_ptr<Transaction> transaction_;
  Catalog catalog_;  // As of that.
  Past past_;
  Attempt attempt_;
  Bench bench_;
  Shares shares_;
  Bindings bindings_;
  Mappings mappings_;
  std::map<TableId, Table> provided_;
  std::unique_ptr<Applier> applier_;
  ChunkDecoder decoder_;
  ChangeChunk chunk_;
  std::map<TableId, int64_t> key_floors_;  // For each table with key blocks that may have got a higher key.
};

}  // namespace

Attempt apply_batches(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
                      const Offenders& left_out, Ending ending) {
  return retrying(
      [&] { return Application(place, link, batches.front().base, left_out).run(batches, ending); });
}

}  // namespace packmule
