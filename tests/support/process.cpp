#include "tests/support/process.hpp"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>

#include "model/error.hpp"
#include "tests/support/scratch.hpp"

namespace packmule::test {
namespace fs = std::filesystem;
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  return pointers;
}

const passwd* unprivileged_user() { return ::geteuid() == 0 ? ::getpwnam("nobody") : nullptr; }

pid_t start(const Launch& launch, int out, int err) {
  auto words = pointers_to(launch.words);
  words.push_back(nullptr);
  auto environment = pointers_to(launch.environment);
  for (char** ours = environ; *ours != nullptr; ++ours) environment.push_back(*ours);
  environment.push_back(nullptr);
  const passwd* user = launch.unprivileged ? unprivileged_user() : nullptr;

  const pid_t id = ::fork();
  if (id < 0) throw system_failure("start " + launch.words[0]);
  if (id > 0) return id;
  ::setpgid(0, 0);
  ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
  ::dup2(out, STDOUT_FILENO);
  ::dup2(err, STDERR_FILENO);
  // Opened first, because `nobody` may have no way into the folder that holds it.
  const int program = ::open(words[0], O_RDONLY | O_CLOEXEC);
  if (!launch.folder.empty() && ::chdir(launch.folder.c_str()) != 0) ::_exit(126);
  if (user != nullptr) {
    if (::setgroups(0, nullptr) != 0 || ::setgid(user->pw_gid) != 0 || ::setuid(user->pw_uid) != 0)
      ::_exit(126);
  }
  ::prctl(PR_SET_PDEATHSIG, launch.signal_if_orphaned);  // A change of user would clear it.
  if (user != nullptr && words[0][0] == '/') ::fexecve(program, words.data(), environment.data());
  ::execvpe(words[0], words.data(), environment.data());
  ::_exit(127);
}

std::chrono::microseconds length_of(timeval time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const pid_t id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    std::string status;  // ID (NAME) STATE PARENT ...
    if (id == 0 || !std::getline(std::ifstream(entry.path() / "stat"), status)) continue;
    children.emplace(std::stoi(status.substr(status.rfind(')') + 4)), id);
  }
  return children;
}

/// The servers give each connection a process group of its own, which ending theirs would miss.
void kill_tree(pid_t id, const std::multimap<pid_t, pid_t>& children) {
  ::kill(id, SIGKILL);
  for (auto [at, end] = children.equal_range(id); at != end; ++at) kill_tree(at->second, children);
}

}  // namespace

Process::Process(const Launch& launch)
    : out_(::memfd_create("out", MFD_CLOEXEC)),
      err_(::memfd_create("err", MFD_CLOEXEC)),
      id_(start(launch, out_, err_)) {}

Process::~Process() {
  if (running()) {
    ::kill(-id_, SIGKILL);
    signal(SIGKILL);
    reap(0);
  }
  ::close(out_);
  ::close(err_);
}

void Process::reap(int options) {
  int status = 0;
  rusage usage{};
  if (outcome_ || ::wait4(id_, &status, options, &usage) != id_) return;
  outcome_ = {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
              .out = contents(fmt::format("/proc/self/fd/{}", out_)),
              .err = contents(fmt::format("/proc/self/fd/{}", err_)),
              .processor_time = length_of(usage.ru_utime) + length_of(usage.ru_stime),
              .peak_memory = static_cast<size_t>(usage.ru_maxrss) * 1024};
}

bool Process::running() {
  reap(WNOHANG);
  return !outcome_;
}

void Process::signal(int number) {
  if (running()) ::kill(id_, number);
}

void Process::kill_with_descendants() {
  if (!running()) return;
  signal(SIGSTOP);  // So that it starts no child that we would not know of.
  kill_tree(id_, children_by_parent());
}

Outcome Process::wait() {
  while (!outcome_) reap(0);
  return *outcome_;
}

void give_to_unprivileged(const fs::path& folder) {
  const passwd* user = unprivileged_user();
  if (user == nullptr) return;
  const auto give = [&](const fs::path& path) {
    if (::lchown(path.c_str(), user->pw_uid, user->pw_gid) != 0)
      throw system_failure("chown " + path.string());
  };
  give(folder);
  for (const auto& entry : fs::recursive_directory_iterator(folder)) give(entry);
}

}  // namespace packmule::test
