#include "tests/support/office.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "model/text.hpp"
#include "tests/support/dialect.hpp"

namespace packmule::test {
namespace fs = std::filesystem;

Office::Office(Engines engines, const fs::path& within) : scratch_(within), engines_(engines) {
  fs::create_directory(path("drop"));
}

Office::~Office() {
  for (const auto& name : databases_to_drop_) PostgresServer::shared().drop_database(name);
}

Engine Office::engine(const std::string& site) const {
  if (urls_.contains(site)) return Engine::postgres;
  if (site == "hq") return engines_.parent;
  const auto parent = parents_.find(site);
  return parent != parents_.end() && engine(parent->second) == engines_.child ? engines_.parent
                                                                              : engines_.child;
}

std::string Office::address(const std::string& site) const {
  if (engine(site) == Engine::sqlite) return site + ".db";
  if (!urls_.contains(site)) {
    static int created = 0;
    const auto name = fmt::format("{}_{}", site, ++created);
    urls_[site] = PostgresServer::shared().create_database(name);
    databases_to_drop_.push_back(name);
  }
  return urls_.at(site);
}

Sql Office::database(const std::string& site) const {
  return Sql(engine(site) == Engine::sqlite ? path(address(site)).string() : address(site));
}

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
  database(site)(schema_for(engine(site), sql));
  must(site, {"init", site, address(site)});
}

void Office::publish(const std::string& site, const std::string& name, const std::string& toml) const {
  save(path(name + ".toml"), toml);
  must(site, {"publish", name + ".toml"});
}

void Office::add_child(const std::string& parent, const std::string& child, const std::string& subscription,
                       const Words& options, const Words& join_options) const {
  Words invite = {"invite", child, "--subscribe", subscription, "--ticket", child + ".ticket"};
  invite.insert(invite.end(), options.begin(), options.end());
  must(parent, invite);
  parents_[child] = parent;
  Words join = {"join", child + ".ticket", address(child)};
  join.insert(join.end(), join_options.begin(), join_options.end());
  must(child, join);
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
