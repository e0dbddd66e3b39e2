// The output, which is Markdown. Each line appears as soon as it is known.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/measure.hpp"

namespace packmule::bench {

/// The hardware, the libraries' versions and the effort.
void print_conditions(const Effort& effort);
void start_table(std::string_view title, std::string_view method, const std::vector<std::string>& columns);
void print_row(const std::vector<std::string>& cells);

std::string show_seconds(double seconds);
std::string show_bytes(double bytes);
std::string show_ratio(double ratio);
std::string show_delay(double seconds);
std::string show_share(double share);
/// "1,000,000"
std::string show_count(int64_t count);

}  // namespace packmule::bench
