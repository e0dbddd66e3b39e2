// Each step may be repeated: until the last, the next scan finds the same disagreement.
#include "links/restores.hpp"

#include "links/ancestry.hpp"
#include "links/history.hpp"
#include "links/keys.hpp"
#include "links/records.hpp"
#include "model/text.hpp"
#include "publications/capturing.hpp"
#include "publications/catalog.hpp"

namespace packmule {
namespace {

/// Where the database stands.
struct Bearings {
  Trail trail;
  bool is_behind = false;  ///< At a scan that the folder lists. Else it is ahead, or too old to tell.
  bool is_ahead = false;   ///< It has seen the folder's last scan.
  bool is_log_whole = false;
  std::set<Token> undone;
};

/// Returns the last batch that is left.
BatchId disown(StoreWriter& store, LinkId link, BatchId forgotten,
               const std::function<bool(BatchId)>& is_undone) {
  BatchId last = forgotten;
  for (MadeBatch batch : MadeBatches::all(store, link)) {
    batch.is_disowned = batch.is_disowned || is_undone(batch.header.id);
    if (!batch.is_disowned) last = batch.header.id;
    MadeBatches::put(store, batch, link, batch.header.id.number);
  }
  return last;
}

void go_back(StoreWriter& store, const Link& link, Stream& stream, const Bearings& bearings, Mishap& mishap) {
  const BatchId last = disown(store, link.id, stream.forgotten_made,
                              [&](BatchId batch) { return bearings.undone.contains(batch.token); });
  if (!mishap.ancestry) mishap.ancestry = {stream.freed, {stream.forgotten_made.token}};
  mishap.ancestry->floor = std::min(mishap.ancestry->floor, last.number);
  std::erase_if(mishap.ancestry->tokens, [&](Token token) { return bearings.undone.contains(token); });
  stream.made.token = last.token;
}

/// A child's database knows its own last batch.
void follow_trail_up(StoreWriter& store, const Link& link, Stream& stream, const Bearings& bearings,
                     Mishap& mishap) {
  const BatchId last = bearings.trail.last_made_up;
  disown(store, link.id, {},
         [&](BatchId batch) { return batch.number >= last.number && batch.token != last.token; });
  mishap.ancestry = {last.number, bearings.trail.recent};
  mishap.is_off_the_folder = true;
  mishap.ancestry->tokens.push_back(last.token);
  if (last.number > stream.freed && !is_own_batch(store, link.id, last)) mishap.unkept = last;
  stream.made = {std::max(stream.made.number, last.number), last.token};
}

void follow_trail_down(StoreWriter& store, const Link& link, const Stream& stream, const Bearings& bearings,
                       Mishap& mishap) {
  Ancestry ancestry = bearings.is_ahead ? own_ancestry(store, link.id) : Ancestry{.is_partial = true};
  if (!bearings.is_ahead) disown(store, link.id, stream.forgotten_made, [](BatchId) { return true; });
  ancestry.tokens.insert(ancestry.tokens.end(), bearings.trail.recent.begin(), bearings.trail.recent.end());
  mishap.ancestry = ancestry;
  mishap.has_hole = true;
}

/// What a child holds must be named by the tables of this database. Who held a related row is known only as
/// of the folder's last scan.
bool can_route(StoreWriter& store, Catalog& catalog, LinkId link) {
  const auto is_captured = [&](const Table& view) {
    const Table* table = catalog.find(view.id);
    return table != nullptr && same_name(table->name, view.name);
  };
  for (const Holdings& holdings : granted_since(store, link, {})) {
    for (const Holding& holding : holdings) {
      if (std::ranges::all_of(catalog.edition(holding.edition).views, is_captured)) continue;
      Grants::erase(store, link);
      return false;
    }
  }
  return std::ranges::none_of(catalog.shares(granted(store, link)),
                              [](const auto& each) { return each.second.is_related(); });
}

void break_link(StoreWriter& store, const Workplace& place, Catalog& catalog, const Link& link,
                const Bearings& bearings) {
  Mishap mishap = mishap_of(store, link.id);
  const uint32_t epoch = epoch_of(applied_batch(place.database, link.id).number);
  change_stream(store, link.id, [&](Stream& stream) {
    const bool is_about_to_answer =
        !link.leads_to_child() && !stream.has_begun_epoch() && epoch < stream.epoch.count;
    if (bearings.is_behind && !bearings.undone.contains(stream.forgotten_made.token)) {
      go_back(store, link, stream, bearings, mishap);
    } else if (link.leads_to_child()) {
      follow_trail_down(store, link, stream, bearings, mishap);
    } else {
      follow_trail_up(store, link, stream, bearings, mishap);
    }
    if (!is_about_to_answer)
      stream.break_off("this site was restored", std::max(epoch, epoch_of(stream.made.number)));
  });
  if (!bearings.is_log_whole || (link.leads_to_child() && !can_route(store, catalog, link.id)))
    mishap.has_hole = true;
  Mishaps::put(store, mishap, link.id);
}

}  // namespace

void meet_restore(const Workplace& place, const OutOfStep& sign) {
  const Bookmarks marks = place.database.bookmarks();
  const Token last = last_scan(place.store);
  Bearings bearings{Trail::read(place.database)};
  auto store = place.store.write();
  record_scan(store, last, last, place.clock.now());
  const auto listed = go_back_to(store, marks.tokens, bearings.undone);
  // Of several tokens that the folder does not know, some may never have been published.
  const bool is_named = listed || marks.tokens.size() == 1;
  const Token token = listed ? *listed : is_named ? marks.tokens.front() : place.random.draw<Token>();
  bearings.is_behind = listed.has_value();
  bearings.is_ahead = std::ranges::contains(bearings.trail.recent, last) && !listed;
  bearings.is_log_whole = marks.is_log_whole && is_named;
  Catalog catalog(store, place.database);
  for (const Link& link : Links::all(store)) break_link(store, place, catalog, link, bearings);
  forget_editions(store);
  LastScan::put(store, token);
  store.commit();

  if (!bearings.is_log_whole) place.database.restart_log(token);
  leap_keys(place);
  place.report.warning({Remedy::person, sign.what(),
                        "The next few passes bring each link level. Then see: packmule conflicts"});
  capture_for(place.store, place.database, {});
}

}  // namespace packmule
