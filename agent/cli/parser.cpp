#include "agent/cli/parser.hpp"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

namespace packmule::cli {
namespace {

namespace po = boost::program_options;

Error misuse(const Command& command, const std::string& cause) {
  return {Remedy::command_line, cause,
          fmt::format("See: packmule {}{}--help", command.name, command.name.empty() ? "" : " ")};
}

std::vector<po::option> split(const std::vector<Option>& options, const std::vector<std::string>& words) {
  po::options_description known;
  for (const Option& option : options) {
    const auto name = option.name + (option.name == "site" ? ",C" : option.name == "help" ? ",h" : "");
    if (option.value.empty()) {
      known.add_options()(name.c_str(), "");
    } else {
      known.add_options()(name.c_str(), po::value<std::string>());
    }
  }
  // A script that shortened an option would break on the day that another came to start the same way.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  return po::command_line_parser(words).options(known).style(style).run().options;
}

void check_counts(const Command& command, const std::vector<Option>& options, const Arguments& arguments) {
  for (const auto& operand : command.operands) {
    if (!arguments.has(operand)) throw misuse(command, operand + " is missing");
  }
  for (const Option& option : options) {
    const size_t count = arguments.all(option.name).size();
    if (count == 0 && (option.times == Option::required || option.times == Option::required_and_repeated)) {
      throw misuse(command, fmt::format("--{} is missing", option.name));
    }
    if (count > 1 && option.times < Option::repeated)
      throw misuse(command, fmt::format("--{} is given twice", option.name));
  }
}

}  // namespace

const std::vector<Option>& common_options() {
  static const std::vector<Option> options = {
      {"site", "SITE", "Or -C. The site's folder (default: $PACKMULE_SITE, else the current folder)"},
      {"help", "", "Or -h. Show this help"},
      {"version", "", "Show the version"}};
  return options;
}

std::optional<std::string> take_command_name(std::vector<std::string>& words) {
  for (size_t i = 0; i < words.size(); i += words[i] == "-C" || words[i] == "--site" ? 2U : 1U) {
    if (words[i].starts_with('-')) continue;
    auto name = words[i];
    words.erase(words.begin() + static_cast<ptrdiff_t>(i));
    return name;
  }
  return std::nullopt;
}

Arguments parse(const Command& command, const std::vector<std::string>& words) {
  auto options = command.options;
  options.insert(options.end(), common_options().begin(), common_options().end());
  Arguments arguments;
  try {
    for (const po::option& given : split(options, words)) {
      const auto position = static_cast<size_t>(given.position_key);
      const bool is_operand = given.position_key >= 0;
      const bool is_further = is_operand && position >= command.operands.size();
      if (is_further && command.more.empty())
        throw misuse(command, fmt::format("'{}' is one word too many", given.value[0]));
      const auto& name = is_further   ? command.more
                         : is_operand ? command.operands[position]
                                      : given.string_key;
      // An empty word is most often a variable that was not set, and an empty filter would publish
      // everything.
      if (!given.value.empty() && given.value[0].empty())
        throw misuse(command, fmt::format("{}{} is empty", is_operand ? "" : "--", name));
      arguments.add(name, given.value.empty() ? "" : given.value[0]);
    }
  } catch (const po::error& error) {
    throw misuse(command, error.what());
  }
  if (!arguments.has("help") && !arguments.has("version")) check_counts(command, options, arguments);
  return arguments;
}

}  // namespace packmule::cli
