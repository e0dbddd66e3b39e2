#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace packmule::test {

/// A new, empty folder with a short path, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string contents(const std::filesystem::path& file);
void save(const std::filesystem::path& file, std::string_view bytes);

}  // namespace packmule::test
