#include "benchmarks/postgres_pair.hpp"

namespace packmule::bench {

PostgresPair::PostgresPair(const ServerDatabase& original, const Words& tables, const PostgresServer* target)
    : source_(original, parent) {
  if (target != nullptr) copy_.emplace(*target, child);
  must(parent, {"init", parent, source_.url()});
  Words publish = {"publish", "everything"};
  for (const auto& table : tables) publish.insert(publish.end(), {"--table", table});
  must(parent, publish);
  must(parent, {"invite", child, "--subscribe", "everything", "--ticket", "ticket", "--via", "drop"});
  must(child, {"join", "ticket", childs_address()});
}

Sql PostgresPair::connect(const std::string& site) const {
  if (site == parent) return source_.connect();
  return copy_ ? copy_->connect() : open_tuned(childs_address());
}

}  // namespace packmule::bench
