#include "agent/cli/command.hpp"
#include "agent/verifying.hpp"
#include "model/text.hpp"

namespace packmule::cli {
namespace {

constexpr auto link_words = "LINK...";

void verify(const Invocation& call) {
  Site site = call.open_site();
  const auto links = children_named(site, call.arguments.all(link_words));
  const bool repairs = call.arguments.has("repair");
  const auto passed_over = request_verification(site, links, repairs);
  for (const Link& link : passed_over) {
    call.console.failure({Remedy::try_later,
                          fmt::format("{} is recovering or held, and was passed over", link.peer.text()),
                          "Verify it once `packmule status` shows it as ok."});
  }
  if (passed_over.size() == links.size()) return;
  call.console.print(fmt::format("Queued checksums for {}. Rows that differ are {} once the answers come.",
                                 counted(links.size() - passed_over.size(), "link"),
                                 repairs ? "mended" : "counted"));
  call.console.print("Next: a pass here, one there, and another here. Then: packmule status");
}

}  // namespace

Command verify_command() {
  return {
      "verify",
      {},
      "Compare checksums with a child, or with all; status shows the outcome",
      {{"repair", "", "Put the parent's rows in place of those that differ, which go to the conflict log"}},
      verify,
      link_words};
}

}  // namespace packmule::cli
