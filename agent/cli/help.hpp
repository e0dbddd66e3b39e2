#pragma once

#include "agent/cli/command.hpp"

namespace packmule::cli {

void print_overview(const std::vector<Command>& commands, Console& console);
void print_help(const Command& command, Console& console);

}  // namespace packmule::cli
