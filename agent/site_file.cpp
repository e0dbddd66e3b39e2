#include "agent/site_file.hpp"

#include <toml++/toml.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include "databases/database.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "transports/files.hpp"

namespace packmule {
namespace fs = std::filesystem;
namespace {

constexpr size_t largest_file = 1U << 20;

/// The file's values by "table.key". Each is taken out as it is used, so what is left is unknown.
class Settings {
 public:
  explicit Settings(const toml::table& file) { add(file, ""); }

  std::optional<std::string> take(const std::string& key) {
    auto entry = values_.extract(key);
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
  }

  std::string require(const std::string& key) {
    if (auto value = take(key)) return *value;
    throw Error(Remedy::person, key + " is missing");
  }

  bool has_table(const std::string& name) const {
    const auto first = values_.lower_bound(name + ".");
    return first != values_.end() && first->first.starts_with(name + ".");
  }

  void refuse_the_rest() const {
    if (!values_.empty()) throw Error(Remedy::person, "unknown key " + values_.begin()->first);
  }

 private:
  void add(const toml::table& table, const std::string& prefix) {
    for (const auto& [key, node] : table) {
      const auto name = prefix + lower_case(key.str());
      if (node.is_table()) {
        add(*node.as_table(), name + ".");
      } else if (!node.is_string() || !values_.emplace(name, node.value_or(std::string())).second) {
        throw Error(Remedy::person, fmt::format("line {}: {} must be given once, as text in quotes",
                                                node.source().begin.line, name));
      }
    }
  }

  std::map<std::string, std::string> values_;
};

SiteFile interpret(Settings settings, const fs::path& folder) {
  SiteFile file{.database = lasting_address(settings.require("database"), folder)};
  const auto set_duration = [&](Duration& duration, const std::string& key) {
    if (const auto value = settings.take(key)) duration = parse_duration(*value);
  };
  const auto set_path = [&](fs::path& path, const std::string& key) {
    if (const auto value = settings.take(key)) path = folder / *value;
  };
  set_duration(file.busy_timeout, "busy_timeout");
  set_duration(file.carriers.timeout, "carriers.timeout");
  set_path(file.carriers.ca_file, "carriers.ca_file");
  set_path(file.carriers.known_hosts, "carriers.known_hosts");
  set_path(file.carriers.ssh_key, "carriers.ssh_key");
  if (file.carriers.timeout <= Duration(0))
    throw Error(Remedy::person, "carriers.timeout must be at least 1s");
  if (settings.has_table("mail")) {
    file.carriers.mail = {settings.require("mail.address"), settings.require("mail.send"),
                          settings.require("mail.receive")};
  }
  if (const char* netrc = std::getenv("NETRC")) file.carriers.netrc = netrc;
  settings.refuse_the_rest();
  return file;
}

}  // namespace

fs::path site_file_in(const fs::path& folder) { return folder / "site.toml"; }

SiteFile read_site_file(const fs::path& folder) {
  const auto path = site_file_in(folder);
  const auto wrong = [&](const std::string& cause) {
    return Error(Remedy::person, fmt::format("{}: {}", path.string(), cause),
                 "Nothing was changed. Mend the file; docs/commands.md lists its keys.");
  };
  const auto text = read_file(path, largest_file);
  if (!text) {
    throw Error(Remedy::person, fmt::format("{} is not a site: it has no site.toml", folder.string()),
                "Name a site's folder with -C, or make one with: packmule init, or: packmule join");
  }
  try {
    return interpret(Settings(toml::parse(*text)), folder);
  } catch (const toml::parse_error& error) {
    throw wrong(fmt::format("line {}: this is not TOML in UTF-8: {}", error.source().begin.line,
                            error.description()));
  } catch (const Error& error) {
    throw wrong(error.what());
  }
}

void write_site_file(const fs::path& folder, const std::string& database) {
  std::ostringstream text;
  text << "# A packmule site. Its keys and its queue are in the folder beside this file.\n"
       << toml::table{{"database", database}} << "\n";
  write_file(site_file_in(folder), text.str(), owner_only);
}

}  // namespace packmule
