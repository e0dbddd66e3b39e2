#include "agent/work.hpp"

#include "agent/homecoming.hpp"
#include "agent/publishing.hpp"
#include "delivery/lingering.hpp"
#include "delivery/outbox.hpp"
#include "delivery/site_trouble.hpp"
#include "links/applying.hpp"
#include "links/keys.hpp"
#include "links/new_columns.hpp"
#include "links/scanning.hpp"
#include "links/spilling.hpp"
#include "links/tidying.hpp"
#include "model/text.hpp"
#include "publications/catalog.hpp"
#include "publications/edition.hpp"
#include "publications/publication.hpp"

namespace packmule {
namespace {

/// Those that the publication names for the table, and that it no longer has.
std::vector<std::string> lost_columns(const PublishedTable& published, const Table& table) {
  auto names = published.columns;
  for (const auto& [column, rule] : published.rules) names.insert(names.end(), {column, rule.clock});
  std::erase_if(names, [&](const std::string& name) { return name.empty() || table.find(name); });
  return names;
}

bool has_broken_child(const StoreReader& store, const std::vector<Link>& links) {
  return std::ranges::any_of(links, [&](const Link& link) {
    return link.leads_to_child() && !stream_of(store, link.id).breakage.empty();
  });
}

/// What closes a link until a person acts.
void report_bar(Site& site, const Link& link) {
  const Stream stream = stream_of(site.store().read(), link.id);
  if (!stream.has_clone && !stream.is_refused) return;
  const auto& name = link.peer.text();
  site.report().failure({Remedy::person, fmt::format("{} is held: {}", name, stream.trouble()),
                         "Nothing is sent or applied on this link, and nothing is thrown away.\n" +
                             (stream.has_clone ? "Stop one copy, then: packmule skip " + name
                                               : "See docs/runbook.md, \"A lost site\".")});
}

}  // namespace

std::vector<Error> table_troubles(Site& site) {
  auto troubles = site.database().troubles();
  const Catalog catalog(site.store().read(), site.database());
  for (const Publication& publication : Publications::all(site.store().read())) {
    for (const PublishedTable& published : publication.tables) {
      const Table* table = catalog.find(published.name);
      const auto lost = table == nullptr ? std::vector<std::string>() : lost_columns(published, *table);
      if (lost.empty()) continue;
      troubles.push_back({Remedy::person,
                          fmt::format("the publication {} names {}, which {} no longer has", publication.name,
                                      join(lost, ", "), table->name),
                          "All else still travels. Change the publication, and publish it again."});
    }
  }
  return troubles;
}

void Work::keep_going(std::function<void()> on_news) {
  on_news_ = std::move(on_news);
  rest_ = Duration(2);
}

void Work::run() {
  const uint64_t begun = rounds_begun_;
  const std::lock_guard turn(mutex_);
  if (rounds_begun_ != begun) return;
  ++rounds_begun_;
  bool has_news = true;
  try {
    has_news = round();
  } catch (const Error& error) {
    site_.report().failure(error);
    if (error.remedy() != Remedy::try_later) note_site_trouble(site_.store(), {.stoppage = error.what()});
  }
  if (has_news && on_news_) on_news_();
}

bool Work::has_new_commits() {
  const std::lock_guard turn(mutex_);
  return site_.database().has_new_commits();
}

bool Work::round() {
  const auto lock = site_.lock_work();
  site_.require_installed();
  const Workplace place = site_.workplace();
  const bool chores_due = !last_chores_ || std::chrono::abs(site_.now() - *last_chores_) >= rest_;
  const auto links = all_links(site_.store().read());

  bool has_news = scan(place);
  if (chores_due) notice_homecoming(site_);
  if (chores_due) tend_keys(place);
  if (apply_all(place, links, chores_due) || has_broken_child(site_.store().read(), links))
    has_news = scan(place) || has_news;
  const auto parent = std::ranges::find(links, Way::up, &Link::way);
  while (chores_due && parent != links.end() && join_new_columns(place, parent->id)) scan(place);
  if (chores_due) do_chores(links);
  return has_news || chores_due;
}

bool Work::apply_all(const Workplace& place, const std::vector<Link>& links, bool retry_held) {
  bool applied = false;
  for (const Link& link : links) {
    const bool is_held = !stream_of(site_.store().read(), link.id).hold.empty();
    if (is_held && !retry_held) continue;
    const Applied done = apply_waiting(place, link, link.settings.on_error);
    applied = applied || done.batches > 0;
    if (done.skipped.empty()) continue;
    site_.report().warning({Remedy::person,
                            fmt::format("{}: skipped {}, the first for: {}", link.peer.text(),
                                        counted(done.skipped.size(), "row"), done.skipped[0]),
                            "They are in the conflict log: packmule conflicts"});
  }
  return applied;
}

void Work::do_chores(const std::vector<Link>& links) {
  last_chores_ = site_.now();
  const Workplace place = site_.workplace();
  auto store = site_.store().write();
  tidy_links(place, store, links);
  forget_lingerers(store, site_.now());
  const bool has_forgotten = forget_editions(store);
  store.commit();
  if (has_forgotten) match_capture(site_);
  for (const Link& link : links) {
    log_strays(place, link);
    report_bar(site_, link);
  }
  const auto troubles = table_troubles(site_);
  for (const Error& trouble : troubles) site_.report().failure(trouble);
  note_site_trouble(site_.store(), {.shortfall = troubles.empty() ? "" : troubles.front().what()});
}

}  // namespace packmule
