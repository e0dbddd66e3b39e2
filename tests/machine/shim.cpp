// Preloaded into the program, this stands between it and the kernel. faults.hpp says what each variable does.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

long long setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtoll(value, nullptr, 10);
}

bool is_on_small_disk(int file) {
  const char* disk = std::getenv("SHIM_DISK");
  const char* mark = std::getenv("SHIM_DISK_WHILE");
  if (disk == nullptr || (mark != nullptr && ::access(mark, F_OK) != 0)) return false;
  std::array<char, 32> link{};
  std::array<char, 4096> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", file);
  return ::readlink(link.data(), path.data(), path.size() - 1) > 0 &&
         std::strncmp(path.data(), disk, std::strlen(disk)) == 0;
}

/// As on a real disk, a write that does not fit is cut short at a block, and the next one fails.
size_t what_fits(int file, size_t size) {
  constexpr long long block = 4096;
  static std::atomic<long long> written = 0;
  if (!is_on_small_disk(file)) return size;
  const long long left = setting("SHIM_DISK_ROOM") - written.fetch_add(static_cast<long long>(size));
  if (left >= static_cast<long long>(size)) return size;
  if (left >= block) return static_cast<size_t>(left / block * block);
  errno = ENOSPC;
  return 0;
}

}  // namespace

extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
  const size_t fits = what_fits(file, size);
  return fits == 0 && size > 0 ? -1 : ::syscall(SYS_write, file, bytes, fits);
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  const size_t fits = what_fits(file, size);
  return fits == 0 && size > 0 ? -1 : ::syscall(SYS_pwrite64, file, bytes, fits, offset);
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  return pwrite(file, bytes, size, offset);
}

ssize_t writev(int file, const iovec* parts, int count) {
  if (!is_on_small_disk(file)) return ::syscall(SYS_writev, file, parts, count);
  ssize_t total = 0;
  for (int i = 0; i < count; ++i) {
    const ssize_t written = write(file, parts[i].iov_base, parts[i].iov_len);
    if (written < 0) return total > 0 ? total : -1;
    total += written;
  }
  return total;
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  if (const auto most = static_cast<size_t>(setting("SHIM_ADDRESS_SPACE")); most > 0 && size > most) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  return reinterpret_cast<void*>(::syscall(SYS_mmap, address, size, protection, flags, file, offset));
}

void* mmap64(void* address, size_t size, int protection, int flags, int file, off64_t offset) noexcept {
  return mmap(address, size, protection, flags, file, offset);
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(::syscall(SYS_clock_gettime, clock, time));
  if (result == 0 && clock == CLOCK_REALTIME) time->tv_sec += setting("SHIM_CLOCK");
  return result;
}
}
