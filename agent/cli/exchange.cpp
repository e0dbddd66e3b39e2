#include "agent/cli/command.hpp"
#include "agent/pass.hpp"

namespace packmule::cli {
namespace {

void exchange(const Invocation& call) {
  Site site = call.open_site();
  auto links = all_links(site.store().read());
  std::vector<LinkId> named;
  for (const auto& name : call.arguments.all("link")) named.push_back(site.link_named(name).id);
  std::erase_if(links,
                [&](const Link& link) { return !named.empty() && !std::ranges::contains(named, link.id); });
  exchange_with(site, std::filesystem::absolute(call.arguments["FOLDER"]), links);
  if (call.console.exit_code() == 0) call.console.progress("All is written. The folder may be unmounted.");
}

}  // namespace

Command exchange_command() {
  return {"exchange",
          {"FOLDER"},
          "Make a pass with a folder, such as a USB stick, as the carrier",
          {{"link", "NAME", "Leave messages for this link only", Option::repeated}},
          exchange};
}

}  // namespace packmule::cli
