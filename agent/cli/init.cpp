#include "agent/cli/command.hpp"
#include "agent/founding.hpp"

namespace packmule::cli {
namespace {

void init(const Invocation& call) {
  const SiteName name(call.arguments["NAME"]);
  const auto address = call.address(call.arguments["DATABASE"]);
  const auto sites = whole_number("--sites", call.arguments.find("sites").value_or("1024"), 1, most_sites);
  init_site(call.folder, name, address, static_cast<uint32_t>(sites), call.world);
  call.console.print(fmt::format("Made the site {} for {}.", name.text(), address));
  call.console.print(fmt::format("Next: packmule -C {} publish NAME --table TABLE", call.folder.string()));
}

}  // namespace

Command init_command() {
  return {"init",
          {"NAME", "DATABASE"},
          "Make a site of an existing database",
          {{"sites", "N", "How many sites of the fleet may generate keys (default 1024)"}},
          init};
}

}  // namespace packmule::cli
