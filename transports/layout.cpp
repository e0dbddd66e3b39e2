#include "transports/layout.hpp"

#include "model/text.hpp"

namespace packmule {

bool is_message_name(std::string_view name) {
  return !name.starts_with('.') && lower_case(name).ends_with(".mule");
}

std::string_view sender_of(std::string_view name) { return name.substr(0, name.find('-')); }

std::string temporary_name(std::string_view name) { return std::string(sender_of(name)) + ".part"; }

std::string aside_name(std::string_view name) { return std::string(name) + ".aside"; }

}  // namespace packmule
