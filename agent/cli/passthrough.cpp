#include "agent/cli/command.hpp"
#include "agent/verifying.hpp"
#include "delivery/stream.hpp"
#include "model/text.hpp"

namespace packmule::cli {
namespace {

std::string script_in(const std::string& file) {
  constexpr size_t largest_script = 8U << 20;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  auto sql = read_named_file(file, largest_script);
  if (sql.starts_with(byte_order_mark)) sql.erase(0, byte_order_mark.size());
  if (sql.contains('\0'))
    throw Error(Remedy::person, fmt::format("{} is not UTF-8 text: it has a NUL character", file),
                "Nothing was sent. Save it as UTF-8.");
  if (sql.find_first_not_of(" \t\r\n") == std::string::npos)
    throw Error(Remedy::person, fmt::format("{} is empty", file),
                "Nothing was sent. Check that it is the right file.");
  // As editors save line ends. Left in, they would end a comment in one engine only, or land in a quoted
  // text.
  std::string lines;
  for (size_t i = 0; i < sql.size(); ++i) {
    if (sql.compare(i, 2, "\r\n") != 0) lines += sql[i] == '\r' ? '\n' : sql[i];
  }
  return lines;
}

void passthrough(const Invocation& call) {
  const auto sql = script_in(call.arguments["FILE.sql"]);
  Site site = call.open_site();
  std::vector<Link> willing;
  std::vector<std::string> unwilling;
  for (const Link& link : children_named(site, call.arguments.all("link"))) {
    if (stream_of(site.store().read(), link.id).peer_allows_sql.value_or(true)) {
      willing.push_back(link);
    } else {
      unwilling.push_back(link.peer.text());
    }
  }
  const auto cause = fmt::format("SQL from this site is not allowed at {}", join(unwilling, ", "));
  const auto remedy =
      fmt::format("To allow it, run there, and then a pass at each end: packmule link {} --allow-sql",
                  site.name().text());
  if (willing.empty() || (call.arguments.has("link") && !unwilling.empty()))
    throw Error(Remedy::person, cause, "Nothing was sent. " + remedy);
  pass_through(site, willing, sql);
  if (!unwilling.empty()) call.console.warning({Remedy::person, cause, "It was not sent there. " + remedy});
  call.console.print(
      fmt::format("Queued the SQL for {}. It runs once at each, after the changes that were made before now.",
                  counted(willing.size(), "link")));
}

}  // namespace

Command passthrough_command() {
  return {"passthrough",
          {"FILE.sql"},
          "Run SQL at children that joined with --allow-sql, at this point of the stream",
          {{"link", "NAME", "Only at this child", Option::repeated}},
          passthrough};
}

}  // namespace packmule::cli
