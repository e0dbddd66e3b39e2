#pragma once

#include "agent/cli/command.hpp"

namespace packmule::cli {

/// The options that every command takes.
const std::vector<Option>& common_options();

/// Takes the command's name out of the words, if they have one.
std::optional<std::string> take_command_name(std::vector<std::string>& words);

/// Throws `command_line`. With `--help` or `--version`, nothing is required.
Arguments parse(const Command& command, const std::vector<std::string>& words);

}  // namespace packmule::cli
