#include "databases/postgres/address.hpp"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <memory>

#include "model/error.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

using Options = std::map<std::string, std::string>;

Options options_of(const std::string& url) {
  const size_t scheme = url.find(':');
  const auto text = lower_case(url.substr(0, scheme)) + url.substr(scheme);
  // libpq's own complaint would quote the URL, password and all.
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
      PQconninfoParse(text.c_str(), nullptr), PQconninfoFree);
  if (!parsed) {
    throw Error(
        Remedy::command_line, "the database's URL cannot be read",
        "Write it as postgresql://USER@HOST:PORT/DATABASE, with only libpq's own options after a '?'.");
  }
  Options options;
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) options[option->keyword] = option->val;
  }
  return options;
}

bool is_secret(const Options::value_type& option) {
  return option.first.ends_with("password") || option.first.ends_with("secret");
}

std::string escaped(const std::string& text, std::string_view kept = "-._~") {
  std::string encoded;
  for (const char next : text) {
    const auto byte = static_cast<unsigned char>(next);
    encoded +=
        std::isalnum(byte) != 0 || kept.contains(next) ? std::string(1, next) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace

bool is_address(std::string_view typed) {
  const auto start = lower_case(typed.substr(0, 13));
  return start.starts_with("postgresql://") || start.starts_with("postgres://");
}

bool holds_password(const std::string& url) { return std::ranges::any_of(options_of(url), is_secret); }

std::string lasting_address(const std::string& url) {
  Options options = options_of(url);
  std::erase_if(options, is_secret);
  // What is left of a password that has a bare '@' in it.
  if (options.contains("host") && options["host"].find('@', 1) != std::string::npos)
    throw Error(Remedy::command_line, "the database's URL has two '@'",
                "Leave the password out, and put it in ~/.pgpass.");
  const auto inherit = [&](const char* option, const char* variable) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0')
      options.try_emplace(option, value);
  };
  inherit("service", "PGSERVICE");
  if (!options.contains("service")) {
    for (const auto& [option, variable] :
         {std::pair{"host", "PGHOST"}, {"port", "PGPORT"}, {"user", "PGUSER"}, {"dbname", "PGDATABASE"}})
      inherit(option, variable);
  }
  std::string lasting = "postgresql://";
  const auto move = [&](const char* option, const char* before, const char* after = "") {
    if (const auto entry = options.extract(option)) lasting += before + escaped(entry.mapped()) + after;
  };
  move("user", "", "@");
  if (options.contains("host") && escaped(options["host"]) == options["host"]) {
    move("host", "");
    move("port", ":");
  }
  move("dbname", "/");
  char separator = '?';
  for (const auto& [option, value] : options) {
    lasting += separator + option + "=" + escaped(value, "-._~/,:");
    separator = '&';
  }
  return lasting;
}

}  // namespace packmule::postgres
