#include "agent/cli/json.hpp"

#include <cmath>

#include "model/packing.hpp"
#include "model/text.hpp"

namespace packmule::cli {
namespace {

bool is_utf8(const Json& text) {
  try {
    return !text.dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

}  // namespace

std::string dump(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }

Json json_of(Value value) {
  switch (value.type()) {
    case Type::integer: return value.as_integer();
    case Type::real:
      return std::isfinite(value.as_real()) ? Json(value.as_real()) : Json{{"real", show(value)}};
    case Type::text: {
      Json text = value.bytes();
      return is_utf8(text) ? text : Json{{"text", hex(value.bytes())}};
    }
    case Type::blob: return {{"blob", hex(value.bytes())}};
    default: return nullptr;
  }
}

Json json_of(Row row, const std::vector<std::string_view>& columns) {
  Json object;
  for (size_t i = 0; i < row.size(); ++i) {
    if (row[i].present()) object[std::string(columns[i])] = json_of(row[i]);
  }
  return object;
}

}  // namespace packmule::cli
