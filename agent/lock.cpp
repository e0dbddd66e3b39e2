#include "agent/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <thread>

namespace packmule {

FileLock::FileLock(const std::filesystem::path& file, Duration patience)
    : file_(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, owner_only)) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  if (!file_) throw system_failure("open " + file.string());
  while (::flock(file_.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw system_failure("lock " + file.string());
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Error(Remedy::try_later, "another pass is under way at this site",
                  "Nothing is lost. Run again when it is over.");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace packmule
