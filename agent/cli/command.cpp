#include "agent/cli/command.hpp"

#include <charconv>

namespace packmule::cli {

std::string Invocation::address(const std::string& typed) const {
  if (holds_password(typed)) {
    console.warning({Remedy::person, "the password in the URL is neither used nor stored",
                     "If the server asks for one, put it in ~/.pgpass, where passes from cron find it too."});
  }
  return lasting_address(typed);
}

int64_t whole_number(std::string_view what, const std::string& typed, int64_t least, int64_t most) {
  int64_t number = 0;
  const char* end = typed.data() + typed.size();
  const auto [rest, failure] = std::from_chars(typed.data(), end, number);
  if (failure == std::errc() && rest == end && number >= least && number <= most) return number;
  throw Error(Remedy::command_line, fmt::format("{} cannot be '{}'", what, typed),
              fmt::format("Give a whole number from {} to {}.", least, most));
}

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
