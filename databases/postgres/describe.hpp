#pragma once

#include "databases/postgres/capture.hpp"

namespace packmule::postgres {

struct FoundTable {
  std::string name;
  std::string obstacle;  ///< Why it cannot be replicated, as far as its kind and its owner tell.
};

std::vector<std::string> list_tables(Connection& connection);
/// By its exact name, or else by one that differs in letter case, in quotes or in naming `public`.
std::optional<FoundTable> find_table(Connection& connection, std::string_view typed);
/// What has come about since, that makes the server refuse the application's updates of a captured table.
std::vector<Error> find_hazards(Connection& connection);
std::optional<Description> describe_table(Connection& connection, Capture& capture, std::string_view typed);

}  // namespace packmule::postgres
