#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "agent/cli/command.hpp"
#include "agent/migrating.hpp"

namespace packmule::cli {
namespace {

void run_program(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (auto& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  sigset_t signals{};
  sigfillset(&signals);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t id = 0;
  const int failure = ::posix_spawnp(&id, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (failure != 0)
    throw Error(Remedy::person, fmt::format("cannot run {}: {}", words[0], std::strerror(failure)),
                "Nothing was changed. Check the command.");
  int status = 0;
  while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return;
  throw Error(Remedy::person,
              WIFEXITED(status) ? fmt::format("{} exited with {}", words[0], WEXITSTATUS(status))
                                : words[0] + " was killed",
              "Capture is put back, and what it did change will be sent. Mend the cause, and migrate again.");
}

void run_migrate(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  if (std::ranges::count(std::array{arguments.has("begin"), arguments.has("end"), arguments.has("COMMAND")},
                         true) != 1)
    throw Error(Remedy::command_line, "give --begin, or --end, or a command after --",
                "See: packmule migrate --help");
  Site site = call.open_site();
  if (arguments.has("COMMAND")) return migrate(site, [&] { run_program(arguments.all("COMMAND")); });
  if (arguments.has("end"))
    return call.console.print(end_migration(site) ? "Capture is back. The next pass sends what changed."
                                                  : "No migration had been begun.");
  begin_migration(site);
  call.console.print(
      fmt::format("Capture is lifted, and passes wait. Migrate, and then: packmule -C {} migrate --end",
                  call.folder.string()));
}

}  // namespace

Command migrate_command() {
  return {"migrate",
          {},
          "Lift capture around the application's own migration, and put it back",
          {{"begin", "", "Lift capture, for a migration that you run yourself"}, {"end", "", "Put it back"}},
          run_migrate,
          "COMMAND"};
}

}  // namespace packmule::cli
