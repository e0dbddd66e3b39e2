// Each command is described once, as data. Parsing and help both come from that.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/cli/console.hpp"
#include "agent/site.hpp"

namespace packmule::cli {

struct Option {
  enum Times { optional, required, repeated, required_and_repeated };

  std::string name;
  std::string value;  ///< What to call its value. Empty for a flag.
  std::string help;
  Times times = optional;
};

/// What was typed, by the name of each option or operand.
class Arguments {
 public:
  void add(const std::string& name, std::string value) { values_[name].push_back(std::move(value)); }

  bool has(const std::string& name) const { return values_.contains(name); }
  /// For an operand or an option that is there.
  const std::string& operator[](const std::string& name) const { return values_.at(name).front(); }
  std::optional<std::string> find(const std::string& name) const {
    return has(name) ? std::optional((*this)[name]) : std::nullopt;
  }
  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values_.at(name) : std::vector<std::string>();
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

struct Invocation {
  Arguments arguments;
  std::filesystem::path folder;
  Console& console;
  World world;

  /// A DATABASE, as it may be stored and shown.
  std::string address(const std::string& typed) const;
  Site open_site() const { return {folder, world}; }
};

struct Command {
  std::string name;
  std::vector<std::string> operands;
  std::string summary;
  std::vector<Option> options;
  /// Fails by throwing, or by reporting to the console.
  void (*run)(const Invocation&);
  /// What to call any further operands, if it takes them.
  std::string more;
};

Command init_command();
Command publish_command();
Command invite_command();
Command join_command();
Command run_command();
Command exchange_command();
Command status_command();
Command check_command();
Command conflicts_command();
Command skip_command();
Command verify_command();
Command passthrough_command();
Command link_command();
Command migrate_command();
Command subscribe_command();
Command unsubscribe_command();
Command retire_command();
Command inspect_command();
Command uninstall_command();

/// Throws `command_line` unless it is a whole number in this range.
int64_t whole_number(std::string_view what, const std::string& typed, int64_t least, int64_t most);

/// A file that the user named. Throws if it is missing or larger than `limit`.
std::string read_named_file(const std::filesystem::path& path, size_t limit);

}  // namespace packmule::cli
