#include "tests/support/office.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "model/text.hpp"

namespace packmule::test {
namespace fs = std::filesystem;

Launch Office::launch(const std::string& site, const Words& words) const {
  Launch launch{{PACKMULE_PROGRAM, "-C", site}, scratch_.path(), environment};
  launch.words.insert(launch.words.end(), words.begin(), words.end());
  return launch;
}

Outcome Office::must(const std::string& site, const Words& words) const {
  Outcome outcome = attempt(site, words);
  if (outcome.code == 0) return outcome;
  throw std::runtime_error(fmt::format("packmule -C {} {} exited with {}:\n{}{}", site, join(words, " "),
                                       outcome.code, outcome.out, outcome.err));
}

void Office::init(const std::string& site, const std::string& sql) const {
  database(site)(sql);
  must(site, {"init", site, site + ".db"});
}

void Office::publish(const std::string& site, const std::string& name, const std::string& toml) const {
  save(path(name + ".toml"), toml);
  must(site, {"publish", name + ".toml"});
}

void Office::add_child(const std::string& parent, const std::string& child, const std::string& subscription,
                       const Words& options) const {
  Words invite = {"invite", child, "--subscribe", subscription, "--ticket", child + ".ticket"};
  invite.insert(invite.end(), options.begin(), options.end());
  must(parent, invite);
  must(child, {"join", child + ".ticket", child + ".db"});
}

void Office::rounds(const Words& sites, int count) const {
  for (int round = 0; round < count; ++round) {
    for (const auto& site : sites) must(site, {"run"});
  }
}

std::vector<fs::path> Office::files(const fs::path& folder) const {
  std::vector<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator(path(folder))) {
    if (entry.is_regular_file()) found.push_back(entry);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace packmule::test
