// What goes wrong in the same way on every engine.
#pragma once

#include "databases/database.hpp"

namespace packmule {

/// Of packmule's own tables in the database.
constexpr uint64_t tables_format = 1;
constexpr std::string_view format_record = "format";
constexpr std::string_view owner_record = "owner";

constexpr std::string_view unsteady_where =
    "it depends on the clock, the time zone or chance, so rows would come and go with no change to send; "
    "filter on a column that the application updates";

constexpr std::string_view subquery_in_join = "it has a subquery; put that in the table's `where`";

void check_where_size(const std::string& where);

void require_known_format(const std::string& database, uint64_t format);
/// The database lacks the token of the last scan.
OutOfStep out_of_step(const std::string& database);

void check_script(const std::string& sql);
/// For the error that is being handled. Whatever will not pass by itself holds the link.
[[noreturn]] void fail_script(const Error& error);

Error capture_lost(const Table& table, const std::string& cause);
/// A table that the application made cannot take the parent's rows.
Error unlike_parents(const Table& table, const std::string& cause);

}  // namespace packmule
