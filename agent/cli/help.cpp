#include "agent/cli/help.hpp"

#include "agent/cli/parser.hpp"

namespace packmule::cli {
namespace {

std::string form_of(const Option& option) {
  return fmt::format("--{}{}{}{}", option.name, option.value.empty() ? "" : " ", option.value,
                     option.times >= Option::repeated ? "..." : "");
}

void print_options(std::vector<Option> options, Console& console) {
  options.insert(options.end(), common_options().begin(), common_options().end());
  std::vector<std::vector<std::string>> rows;
  rows.reserve(options.size());
  for (const Option& option : options) rows.push_back({"  " + form_of(option), option.help});
  console.print_verbatim("\nOptions:\n");
  console.print_table(rows);
}

}  // namespace

void print_overview(const std::vector<Command>& commands, Console& console) {
  console.print_verbatim(
      "packmule keeps databases in step when they are seldom or never connected.\n\n"
      "Usage: packmule [-C SITE] COMMAND ...\n\nCommands:\n");
  std::vector<std::vector<std::string>> rows;
  rows.reserve(commands.size());
  for (const Command& command : commands) rows.push_back({"  " + command.name, command.summary});
  console.print_table(rows);
  print_options({}, console);
  console.print_verbatim(R"(
First steps:
  mkdir drop
  packmule -C hq init hq shop.db
  packmule -C hq publish sales --table orders --where "region = 'north'"
  packmule -C hq invite north --subscribe sales --via drop --ticket north.ticket
  packmule -C north join north.ticket north.db
  packmule -C hq run && packmule -C north run

Exit codes: 0 done, 1 needs a person, 2 wrong command line, 75 try later.
For one command's options: packmule COMMAND --help
)");
}

void print_help(const Command& command, Console& console) {
  std::string usage = "Usage: packmule [-C SITE] " + command.name;
  for (const auto& operand : command.operands) usage += " " + operand;
  if (!command.more.empty()) usage += " [" + command.more + "]";
  for (const Option& option : command.options) {
    if (option.times == Option::required || option.times == Option::required_and_repeated)
      usage += " " + form_of(option);
  }
  console.print_verbatim(
      fmt::format("{}{}\n\n{}.\n", usage, command.options.empty() ? "" : " [OPTIONS]", command.summary));
  print_options(command.options, console);
}

}  // namespace packmule::cli
