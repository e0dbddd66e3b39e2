#include <fmt/core.h>

#include "agent/cli/command.hpp"
#include "agent/cli/link_options.hpp"
#include "agent/subscribing.hpp"

namespace packmule::cli {
namespace {

void run_subscribe(const Invocation& call) {
  const Subscription subscription = subscription_from(call.arguments["PUB[=VALUE]"]);
  Site site = call.open_site();
  const Link link = site.link_named(call.arguments["LINK"]);
  call.console.print(
      subscribe(site, link, subscription)
          ? fmt::format("{} now subscribes to {}. The next pass sends the rows that it gains.",
                        link.peer.text(), subscription.text())
          : fmt::format("{} subscribes to {} already.", link.peer.text(), subscription.text()));
}

void run_unsubscribe(const Invocation& call) {
  const Subscription subscription = subscription_from(call.arguments["PUB[=VALUE]"]);
  Site site = call.open_site();
  const Link link = site.link_named(call.arguments["LINK"]);
  unsubscribe(site, link, subscription);
  call.console.print(
      fmt::format("{} no longer subscribes to {}. The next pass removes the rows that it loses.",
                  link.peer.text(), subscription.text()));
}

}  // namespace

Command subscribe_command() {
  return {"subscribe", {"LINK", "PUB[=VALUE]"}, "Give a child another subscription", {}, run_subscribe};
}

Command unsubscribe_command() {
  return {"unsubscribe",
          {"LINK", "PUB[=VALUE]"},
          "Take a subscription, and its rows, from a child",
          {},
          run_unsubscribe};
}

}  // namespace packmule::cli
