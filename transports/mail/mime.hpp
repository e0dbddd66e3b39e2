#pragma once

#include <optional>
#include <string>

#include "model/bytes.hpp"

namespace packmule::remote {

/// The attachment that starts as a message does, whatever a gateway has made of its name, its type and the
/// mail around it. Bounces and automatic replies have none. A mail cut short gives a message cut short.
std::optional<std::string> attached_message(Bytes mail, std::string_view own_address);

std::string date_for_header();
std::string new_message_id(const std::string& domain);

}  // namespace packmule::remote
