#include "transports/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace packmule {
namespace fs = std::filesystem;
namespace {

bool write_all(const Descriptor& file, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

Descriptor create(const fs::path& path, mode_t mode) {
  ::unlink(path.c_str());  // What a killed writer left may have another mode, or be a link.
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
}

[[noreturn]] void give_up(const fs::path& written, const fs::path& meant) {
  const int cause = errno;
  ::unlink(written.c_str());
  errno = cause;
  throw system_failure("write " + meant.string());
}

Descriptor open_folder(const fs::path& folder) {
  return Descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::optional<std::string> read_file(const fs::path& path, size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::nullopt;
  struct stat status{};
  if (!file || ::fstat(file.number(), &status) != 0) throw system_failure("read " + path.string());

  // A pipe, or a file that is still growing, holds more than its size says.
  std::string bytes;
  size_t filled = 0;
  for (auto expected = static_cast<size_t>(status.st_size); expected <= limit; expected = filled) {
    if (filled == bytes.size()) bytes.resize(std::max(expected + 1, filled + filled / 2 + 4096));
    const ssize_t got = ::read(file.number(), bytes.data() + filled, bytes.size() - filled);
    if (got < 0 && errno != EINTR) throw system_failure("read " + path.string());
    if (got > 0) filled += static_cast<size_t>(got);
    if (got == 0) {
      bytes.resize(filled);
      return bytes;
    }
  }
  throw Error(Remedy::put_aside, fmt::format("it is larger than the limit of {} bytes", limit));
}

void write_then_rename(const fs::path& temporary, const fs::path& path, Bytes bytes, mode_t mode) {
  const Descriptor file = create(temporary, mode);
  if (!file || !write_all(file, bytes) || ::fsync(file.number()) != 0 ||
      ::rename(temporary.c_str(), path.c_str()) != 0)
    give_up(temporary, path);
}

void sync_folder(const fs::path& folder) {
  const Descriptor handle = open_folder(folder);
  // Some network file systems cannot sync a folder, and say so with EINVAL.
  if (!handle || (::fsync(handle.number()) != 0 && errno != EINVAL)) {
    throw system_failure("sync " + folder.string());
  }
}

void write_file(const fs::path& path, Bytes bytes, mode_t mode) {
  write_then_rename(path.string() + ".part", path, bytes, mode);
  sync_folder(fs::absolute(path).parent_path());
}

void write_unsynced(const fs::path& path, Bytes bytes, mode_t mode) {
  const Descriptor file = create(path, mode);
  if (!file || !write_all(file, bytes)) give_up(path, path);
}

void sync_file(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file || ::fsync(file.number()) != 0) give_up(path, path);
}

void sync_file_system(const fs::path& folder) {
  const Descriptor handle = open_folder(folder);
  if (!handle || ::syncfs(handle.number()) != 0) throw system_failure("sync " + folder.string());
}

}  // namespace packmule
