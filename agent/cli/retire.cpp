#include <fmt/core.h>

#include "agent/cli/command.hpp"
#include "agent/subscribing.hpp"

namespace packmule::cli {
namespace {

void run_retire(const Invocation& call) {
  Site site = call.open_site();
  const Link link = site.link_named(call.arguments["LINK"]);
  retire(site, link);
  call.console.print(fmt::format(
      "Retired {}. Its key no longer works, and its backlog is freed. It keeps the rows that it has.",
      link.peer.text()));
}

}  // namespace

Command retire_command() {
  return {"retire", {"LINK"}, "Drop a child: end its key, and free its backlog", {}, run_retire};
}

}  // namespace packmule::cli
