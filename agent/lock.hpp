#pragma once

#include <filesystem>

#include "model/world.hpp"
#include "transports/files.hpp"

namespace packmule {

/// Held until it goes, or until the process ends, however it ends.
class FileLock {
 public:
  /// Throws `try_later` if somebody else holds it for longer than `patience`.
  FileLock(const std::filesystem::path& file, Duration patience);

 private:
  Descriptor file_;
};

}  // namespace packmule
