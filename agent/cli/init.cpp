#include "agent/cli/command.hpp"
#include "agent/founding.hpp"

namespace packmule::cli {
namespace {

void init(const Invocation& call) {
  const SiteName name(call.arguments["NAME"]);
  const auto address = lasting_address(call.arguments["DATABASE"]);
  init_site(call.folder, name, address, call.world);
  call.console.print(fmt::format("Made the site {} for {}.", name.text(), address));
  call.console.print(fmt::format("Next: packmule -C {} publish NAME --table TABLE", call.folder.string()));
}

}  // namespace

Command init_command() {
  return {"init", {"NAME", "DATABASE"}, "Make a site of an existing database", {}, init};
}

}  // namespace packmule::cli
