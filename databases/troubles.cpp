#include "databases/troubles.hpp"

#include <fmt/core.h>

namespace packmule {

void check_where_size(const std::string& where) {
  constexpr size_t longest = 100'000;
  if (where.size() > longest) throw Error(Remedy::person, fmt::format("it is longer than {} bytes", longest));
  if (where.contains('\0')) throw Error(Remedy::person, "it has a NUL character");
}

void require_known_format(const std::string& database, uint64_t format) {
  if (format == tables_format) return;
  throw Error(Remedy::person,
              fmt::format("{}: packmule's tables there have format {}, and this version knows {}", database,
                          format, tables_format),
              "Nothing was changed. Install a newer packmule.");
}

OutOfStep out_of_step(const std::string& database) {
  return OutOfStep(fmt::format(
      "{} is out of step with the site's folder: one of them was restored or replaced", database));
}

void check_script(const std::string& sql) {
  if (sql.contains('\0')) throw Error(Remedy::hold_link, "the script has a NUL character");
}

void fail_script(const Error& error) {
  if (error.remedy() != Remedy::try_later) throw Error(Remedy::hold_link, error.what());
  throw;
}

Error capture_lost(const Table& table, const std::string& cause) {
  return {Remedy::person, fmt::format("changes to {} are no longer captured: {}", table.name, cause),
          "Nothing is sent or applied while that is so. Give the table its name and its key back, and the "
          "next pass carries on."};
}

Error unlike_parents(const Table& table, const std::string& cause) {
  return {Remedy::hold_link,
          fmt::format("the table {} here does not fit the parent's: {}", table.name, cause),
          "Make the table match, or drop it so that packmule creates it. Then run again."};
}

}  // namespace packmule
