#include "agent/cli/link_options.hpp"
#include "agent/subscribing.hpp"
#include "delivery/stream.hpp"
#include "model/units.hpp"
#include "publications/publication.hpp"

namespace packmule::cli {
namespace {

void set_allowance(const Arguments& arguments, StoreWriter& store, Link& link) {
  if (!arguments.has("allow-sql") && !arguments.has("deny-sql")) return;
  if (link.leads_to_child())
    throw Error(Remedy::person, fmt::format("only {} itself can allow or deny SQL there", link.peer.text()),
                "Nothing was changed. Run this at the child, and name its parent.");
  link.allows_sql = !arguments.has("deny-sql");
  change_stream(store, link.id, [](Stream& stream) { ++stream.news; });
}

void link(const Invocation& call) {
  Site site = call.open_site();
  auto store = site.store().write();
  Link link = site.link_named(call.arguments["NAME"]);
  apply_link_options(call.arguments, link.settings);
  set_allowance(call.arguments, store, link);
  Links::put(store, link, link.id);
  if (call.arguments.has("via"))
    change_stream(store, link.id, [](Stream& stream) { stream.carrier_trouble.clear(); });
  const auto subscriptions = Subscriptions::get(store, link.id).value_or(std::vector<Subscription>());
  if (call.arguments.has("group") && !subscriptions.empty()) {
    Catalog catalog(store, site.database());
    check_together(catalog, subscriptions, link.peer, link.settings);
  }
  store.commit();

  const LinkSettings& settings = link.settings;
  std::vector<std::vector<std::string>> rows = {
      {link.leads_to_child() ? "child" : "parent", link.peer.text()},
      {"via", settings.via ? settings.via->text() : "none"},
      {"max-message-size", show_setting(settings.max_message_size)},
      {"every", show_setting(settings.every)},
      {"expect", show_setting(settings.expect)},
      {"keep", show_setting(settings.keep)},
      {"group", std::to_string(settings.group)},
      {"on-error", settings.on_error == OnError::skip ? "skip" : "hold"}};
  if (!link.leads_to_child()) rows.push_back({"allow-sql", link.allows_sql ? "yes" : "no"});
  for (const Subscription& subscription : subscriptions) rows.push_back({"subscribe", subscription.text()});
  call.console.print_table(rows);
  if (call.arguments.has("via")) warn_if_folder_is_missing(link, call.console);
}

}  // namespace

Command link_command() {
  return {"link",
          {"NAME"},
          "Show or change a link's settings at this end",
          with_link_options({{"allow-sql", "", "At a child: let the parent run SQL and functions here"},
                             {"deny-sql", "", "Take that back"}}),
          link};
}

}  // namespace packmule::cli
