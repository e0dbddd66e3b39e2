// Sizes, durations and times, as people type and read them.
#pragma once

#include <string>

#include "model/world.hpp"

namespace packmule {

/// "100kB", "1.5 MB", "64KiB", or plain bytes. Throws `command_line`.
uint64_t parse_size(std::string_view text);
/// "90s", "15m", "12h", "30d", "2w", or "0". Throws `command_line`.
Duration parse_duration(std::string_view text);

/// Both are exact, in the largest unit that allows it, and can be typed back.
std::string show_setting(uint64_t size);
std::string show_setting(Duration duration);

/// Both are rounded.
std::string show_size(uint64_t size);
std::string show_age(Duration age);

/// "2027-01-02T10:00:00Z"
std::string show_time(Time time);

}  // namespace packmule
