#include "model/site_name.hpp"

#include <algorithm>
#include <cctype>

#include "model/error.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

constexpr size_t longest_name = 64;

bool is_device_on_windows(const std::string& name) {
  if (name == "con" || name == "prn" || name == "aux" || name == "nul") return true;
  return name.size() == 4 && (name.starts_with("com") || name.starts_with("lpt")) && std::isdigit(name[3]);
}

}  // namespace

SiteName::SiteName(std::string_view text) : text_(text) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '_'; };
  if (text.empty() || text.size() > longest_name || text[0] == '-' || !std::ranges::all_of(text, allowed)) {
    throw Error(
        Remedy::command_line, fmt::format("'{}' cannot be a site's name", text),
        fmt::format("A name is also a folder on sticks and servers. Use up to {} of a-z, 0-9, '-' and '_'.",
                    longest_name));
  }
  if (is_device_on_windows(lower_case(text))) {
    throw Error(
        Remedy::command_line, fmt::format("'{}' cannot be a site's name", text),
        "Windows keeps it for a device, so no stick could hold a folder of that name. Choose another.");
  }
}

bool SiteName::operator==(const SiteName& other) const { return same_name(text_, other.text_); }

}  // namespace packmule
