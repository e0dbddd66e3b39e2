#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "model/bytes.hpp"

namespace packmule {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

constexpr mode_t owner_only = 0600;
constexpr mode_t as_umask_allows = 0666;

/// The whole file, or nothing if there is none. Throws `put_aside` if it is larger than `limit`.
std::optional<std::string> read_file(const std::filesystem::path& path, size_t limit);

/// Writes `temporary`, syncs it and renames it to `path`, so that `path` is never seen in part. The new name
/// lasts through a power cut once its folder is synced.
void write_then_rename(const std::filesystem::path& temporary, const std::filesystem::path& path, Bytes bytes,
                       mode_t mode);
void sync_folder(const std::filesystem::path& folder);

/// Both of the above, for a single file.
void write_file(const std::filesystem::path& path, Bytes bytes, mode_t mode);

/// For a great many files at once: a file that is written so lasts only after one of the next two.
void write_unsynced(const std::filesystem::path& path, Bytes bytes, mode_t mode);
void sync_file(const std::filesystem::path& path);
void sync_file_system(const std::filesystem::path& folder);

}  // namespace packmule
