#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "model/error.hpp"

namespace packmule::test {
namespace fs = std::filesystem;

fs::path Scratch::in_memory() {
  return fs::is_directory("/dev/shm") ? "/dev/shm" : fs::temp_directory_path();
}

Scratch::Scratch(const fs::path& within) {
  std::string pattern = within / "packmule-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw system_failure("create " + pattern);
  path_ = fs::canonical(pattern);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string contents(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw system_failure("read " + file.string());
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return bytes.str();
}

void save(const fs::path& file, std::string_view bytes) {
  std::ofstream out(file, std::ios::binary);
  if (!(out << bytes).flush()) throw system_failure("write " + file.string());
}

}  // namespace packmule::test
