#include "agent/cli/command.hpp"
#include "agent/mending.hpp"
#include "delivery/stream.hpp"
#include "model/text.hpp"

namespace packmule::cli {
namespace {

void skip(const Invocation& call) {
  Site site = call.open_site();
  const Link link = site.link_named(call.arguments["LINK"]);
  const bool is_dry = call.arguments.has("dry-run");
  const bool had_clone = stream_of(site.store().read(), link.id).has_clone;
  const Applied outcome = skip_offenders(site, link, is_dry);
  const auto& skipped = outcome.skipped;
  if (outcome.scripts_skipped > 0)
    call.console.print(fmt::format("{} {} that failed.", is_dry ? "Would pass over" : "Passed over",
                                   counted(outcome.scripts_skipped, "script")));
  if (had_clone) {
    return call.console.print(
        fmt::format("{} {} for one site. The next few passes bring the copy that still runs level.",
                    is_dry ? "Would take" : "Took", link.peer.text()));
  }
  if (skipped.empty() && (call.console.exit_code() != 0 || outcome.scripts_skipped > 0)) return;
  if (skipped.empty())
    return call.console.print(fmt::format("Nothing from {} needs skipping here.", link.peer.text()));
  call.console.print(fmt::format("{} {} to the conflict log:", is_dry ? "Would move" : "Moved",
                                 counted(skipped.size(), "row")));
  for (const auto& reason : skipped) call.console.print("  " + reason);
  call.console.print(is_dry ? "Nothing was changed. Rows in later batches that need these would go there too."
                            : "The next pass tells the other end. To see the values: packmule conflicts");
}

}  // namespace

Command skip_command() {
  return {"skip",
          {"LINK"},
          "Free a held link: the offending rows, and those that need them, go to the conflict log",
          {{"dry-run", "", "Show the rows, but change nothing"}},
          skip};
}

}  // namespace packmule::cli
