#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace packmule::test {

/// A new, empty folder with a short path, removed with all that it holds.
class Scratch {
 public:
  explicit Scratch(const std::filesystem::path& within);
  Scratch() : Scratch(std::filesystem::temp_directory_path()) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  /// A place where syncs cost nothing, for tests that make many thousands.
  static std::filesystem::path in_memory();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string contents(const std::filesystem::path& file);
void save(const std::filesystem::path& file, std::string_view bytes);

}  // namespace packmule::test
