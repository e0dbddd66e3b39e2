#include "benchmarks/pair.hpp"

namespace packmule::bench {
namespace fs = std::filesystem;

Pair::Pair(const fs::path& original, std::string table, const std::string& via) : table_(std::move(table)) {
  copy_in(original, parent);
  must(parent, {"init", parent, file(parent)});
  must(parent, {"publish", "everything", "--table", table_});
  add_child(parent, child, "everything", {"--via", via});
}

void Pair::copy_in(const fs::path& original, const std::string& name) const {
  fs::copy_file(original, file(name), fs::copy_options::overwrite_existing);
}

Checkpoint::Checkpoint(const Pair& pair) : home_(pair.path("")) {
  fs::copy(home_, copy_.path(), fs::copy_options::recursive);
}

void Checkpoint::restore() const {
  for (const auto& entry : fs::directory_iterator(home_)) fs::remove_all(entry);
  fs::copy(copy_.path(), home_, fs::copy_options::recursive);
}

}  // namespace packmule::bench
