// What each fuzzer defines. driver.cpp joins it to libFuzzer.
#pragma once

#include <string>
#include <vector>

#include "model/bytes.hpp"

namespace packmule::fuzz {

/// Good inputs to start from. None of them may be refused.
std::vector<std::string> seeds();

/// May refuse the input with an `Error`. Any other exception is a finding.
void feed(Bytes input);

/// Reads every byte, so that the sanitizer sees those that lie where they should not.
void touch(Bytes bytes);

}  // namespace packmule::fuzz
