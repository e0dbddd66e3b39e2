#include "agent/cli/link_options.hpp"
#include "agent/subscribing.hpp"
#include "delivery/stream.hpp"
#include "model/units.hpp"
#include "publications/publication.hpp"

namespace packmule::cli {
namespace {

void link(const Invocation& call) {
  Site site = call.open_site();
  auto store = site.store().write();
  Link link = site.link_named(call.arguments["NAME"]);
  apply_link_options(call.arguments, link.settings);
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
  for (const Subscription& subscription : subscriptions) rows.push_back({"subscribe", subscription.text()});
  call.console.print_table(rows);
  if (call.arguments.has("via")) warn_if_folder_is_missing(link, call.console);
}

}  // namespace

Command link_command() {
  return {"link", {"NAME"}, "Show or change a link's settings at this end", with_link_options({}), link};
}

}  // namespace packmule::cli
