#include "links/apply_batches.hpp"

#include "apply/from_child.hpp"
#include "apply/from_parent.hpp"
#include "delivery/inbox.hpp"
#include "links/body_reader.hpp"
#include "links/records.hpp"
#include "links/sent.hpp"

namespace packmule {
namespace {

class Application {
 public:
  Application(const Workplace& place, const Link& link, BatchNumber earliest_base)
      : link_(link),
        store_(place.store.read()),
        catalog_(store_, place.database),
        transaction_(place.database.begin(LastScan::get(store_).value())),
        past_(*transaction_, link.id, place.store.folder(), [this, earliest_base](ChangeIndex& index) {
          const auto detail = link_.leads_to_child() ? Detail::keys : Detail::whole_changes;
          index_sent(
              store_, link_.id, earliest_base, mappings_, [this](TableId id) -> auto& { return table(id); },
              detail, index);
        }) {
    Applier::Setting setting{*transaction_, past_, link.id, link.peer, place.clock.now()};
    if (link.leads_to_child()) {
      const Shares& shares = catalog_.shares(Subscriptions::get(store_, link.id).value());
      mappings_ = mappings_of(shares);
      applier_ = make_parents_applier(setting, catalog_, shares);
    } else {
      mappings_ = provided_tables(*transaction_);
      applier_ = make_childs_applier(setting, Subscriptions::first(store_).has_value());
    }
  }

  size_t run(std::span<const BatchHeader> batches) {
    ensure(applied_batch(*transaction_, link_.id).token == batches.front().previous,
           "batches are applied in order, once");
    for (const BatchHeader& batch : batches) write(batch);
    applier_->finish();
    if (!provided_.empty()) record_provided(*transaction_, mappings_);
    record_applied(*transaction_, link_.id, batches.back().id);
    transaction_->commit();  // A crash after this line costs only a repeat.
    return changes_;
  }

 private:
  void write(const BatchHeader& batch) {
    for (BodyReader body(store_, tape_of(link_.id, batch.id.number), batch.size, decoder_); body.next();) {
      if (body.header().kind == ChunkKind::definition) {
        provide(body.read_definition());
        continue;
      }
      const auto mapping = mappings_.find(body.header().table);
      if (mapping == mappings_.end()) malformed("change: its table is not on this link");
      const Table& ours = table(mapping->second.table);
      body.read(chunk_);
      widen(chunk_, mapping->second, ours);
      applier_->apply(ours, chunk_.changes, batch.base);
      changes_ += chunk_.changes.size();
    }
  }

  void provide(const TableDefinition& definition) {
    if (link_.leads_to_child()) malformed("batch: a child defines no table");
    const Table ours = transaction_->provide(definition);
    mappings_[definition.table.id] = mapping_of(definition, ours);
    provided_[ours.id] = ours;
  }

  const Table& table(TableId id) const {
    const Table* known = catalog_.find(id);
    return known != nullptr ? *known : provided_.at(id);
  }

  const Link& link_;
  StoreReader store_;
  Catalog catalog_;
  std::unique_ptr<Transaction> transaction_;
  Past past_;
  Mappings mappings_;
  std::map<TableId, Table> provided_;
  std::unique_ptr<Applier> applier_;
  ChunkDecoder decoder_;
  ChangeChunk chunk_;
  size_t changes_ = 0;
};

}  // namespace

size_t apply_batches(const Workplace& place, const Link& link, std::span<const BatchHeader> batches) {
  return Application(place, link, batches.front().base).run(batches);
}

}  // namespace packmule
