#include "agent/cli/command.hpp"

namespace packmule::cli {

std::string read_named_file(const std::filesystem::path& path, size_t limit) {
  try {
    if (auto bytes = read_file(path, limit)) return std::move(*bytes);
  } catch (const Error& error) {
    if (error.remedy() != Remedy::put_aside) throw;
    throw Error(Remedy::person, error.about(path.string()).what(),
                "Nothing was changed. Check that it is the right file.");
  }
  throw Error(Remedy::person, fmt::format("there is no file {}", path.string()),
              "Nothing was changed. Check the path.");
}

}  // namespace packmule::cli
