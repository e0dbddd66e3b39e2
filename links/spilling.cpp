#include "links/spilling.hpp"

#include "apply/inquest.hpp"
#include "delivery/strays.hpp"
#include "links/body_reader.hpp"
#include "links/records.hpp"
#include "messages/survey.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

class Spill {
 public:
  /// Unless it `compares`, it logs every change without looking at its row.
  Spill(const Workplace& place, const Link& link, bool compares)
      : compares_(compares),
        store_(place.store.read()),
        transaction_(place.database.begin(LastScan::get(store_).value())),
        catalog_(store_, place.database),
        past_(*transaction_, link.id, place.store.folder(), {}),
        bench_{*transaction_,     past_, link.id, link.peer,
               place.clock.now(), none_, none_,   place.store.folder()},
        mappings_(link.leads_to_child()
                      ? mappings_of(catalog_.widest_shares(granted_since(store_, link.id, {})))
                      : mappings_of(provided_tables(*transaction_), catalog_, {})) {}

  size_t run(const std::vector<ArrivingBatch>& strays) {
    for (const ArrivingBatch& stray : strays) {
      try {
        read(stray.header);
      } catch (const Error& error) {
        if (error.remedy() != Remedy::put_aside) throw;  // What cannot be read holds nothing to keep.
      }
    }
    transaction_->commit();
    return logged_;
  }

 private:
  void read(const BatchHeader& batch) {
    bool is_wanted = true;
    for (BodyReader body(store_, tape_of_stray(bench_.link, batch.id), batch.size, decoder_); body.next();) {
      const ChunkKind kind = body.header().kind;
      if (kind == ChunkKind::replay)
        is_wanted = !is_closed_stray(store_, bench_.link, body.read_record<Replay>().batch);
      if (kind == ChunkKind::news) is_wanted = false;
      if (kind == ChunkKind::ranges) is_wanted = body.read_record<Ranges>().may_hold_news;
      const auto mapping = mappings_.find(body.header().table);
      if (kind != ChunkKind::changes || !is_wanted || mapping == mappings_.end()) continue;
      const Table& table = *catalog_.find(mapping->second.table);
      body.read(chunk_);
      widen(chunk_, mapping->second, table);
      log(table, chunk_.changes);
    }
  }

  void log(const Table& table, const Changes& changes) {
    const Rules rules = catalog_.rules_of(table);
    const auto log_some = [&](size_t first, const Rows& current) {
      for (size_t i = 0; i < current.size(); ++i) {
        const Change change = changes[first + i];
        const bool is_write = change.action <= Action::erase || change.action == Action::settled;
        if (!is_write || (compares_ && is_evident(change, current[i], rules))) continue;
        bench_.log_lost_change(table, conflict_kind::maybe_applied, change, current[i]);
        ++logged_;
      }
    };
    if (compares_) return transaction_->fetch(table, changes.after, log_some);
    Rows unknown;
    unknown.reset(table.width(), changes.size());
    log_some(0, unknown);
  }

  bool compares_;
  StoreReader store_;
  std::unique_ptr<Transaction> transaction_;
  Catalog catalog_;
  Past past_;
  Offenders none_;
  Bench bench_;
  Mappings mappings_;
  ChunkDecoder decoder_;
  ChangeChunk chunk_;
  size_t logged_ = 0;
};

}  // namespace

// Killed between the two commits, it logs the same changes again, which loses nothing.
void log_strays(const Workplace& place, const Link& link) {
  auto strays = Strays::all(place.store.read(), link.id);
  std::erase_if(strays, [](const ArrivingBatch& stray) { return !stray.is_whole(); });
  if (strays.empty()) return;
  if (const Stream stream = stream_of(place.store.read(), link.id); !stream.is_level() && !stream.has_clone)
    return;
  std::ranges::sort(strays, {}, [](const ArrivingBatch& stray) { return stray.header.id.number; });
  size_t logged = 0;
  try {
    logged = retrying([&] { return Spill(place, link, true).run(strays); });
  } catch (const Error& error) {
    if (error.remedy() != Remedy::hold_link) throw;  // Else a key is one that the table cannot have.
    logged = retrying([&] { return Spill(place, link, false).run(strays); });
  }
  auto store = place.store.write();
  for (const ArrivingBatch& stray : strays) close_stray(store, link.id, stray.header.id, place.clock.now());
  store.commit();
  if (logged == 0) return;
  place.report.warning({Remedy::person,
                        fmt::format("{}: {} came from before a restore, or from a copy of the site",
                                    link.peer.text(), counted(logged, "change")),
                        "They are in the conflict log: packmule conflicts"});
}

}  // namespace packmule
