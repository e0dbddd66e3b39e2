#include <filesystem>
#include <fstream>
#include <span>

#include "fuzz/fuzzer.hpp"

void packmule::fuzz::touch(Bytes bytes) {
  static volatile size_t sink = 0;
  sink = sink + std::string(bytes).find('\0');
}

/// Puts the seeds into the corpus, which is the first folder on the command line.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  for (const std::filesystem::path corpus : std::span(*words + 1, *words + *count)) {
    if (!std::filesystem::is_directory(corpus)) continue;
    int number = 0;
    for (const std::string& seed : packmule::fuzz::seeds()) {
      packmule::fuzz::feed(seed);
      std::ofstream(corpus / fmt::format("seed-{}", ++number), std::ios::binary) << seed;
    }
    break;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    packmule::fuzz::feed({reinterpret_cast<const char*>(data), size});
  } catch (const packmule::Error&) {
    // It was refused, as most should be.
  }
  return 0;
}
