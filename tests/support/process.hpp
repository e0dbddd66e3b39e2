#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace packmule::test {

struct Launch {
  std::vector<std::string> words;        ///< The program, found on PATH, and its arguments.
  std::filesystem::path folder;          ///< Where it stands, if not where we do.
  std::vector<std::string> environment;  ///< NAME=VALUE, beside ours.
  bool unprivileged = false;             ///< If we are root, it runs as `nobody`.
  int signal_if_orphaned = 0;            ///< What it gets if the thread that started it ends first.
};

struct Outcome {
  int code = 0;  ///< The exit code, or 128 and the signal.
  std::string out;
  std::string err;
  std::chrono::microseconds processor_time{};
  size_t peak_memory = 0;  ///< Resident bytes, mapped files included.
};

/// A program that we started. If it still runs when this goes, it is ended with all that it started.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  bool running();
  void signal(int number);
  void kill_with_descendants();
  Outcome wait();

 private:
  void reap(int options);

  int out_;
  int err_;
  pid_t id_;
  std::optional<Outcome> outcome_;
};

inline Outcome run(const Launch& launch) { return Process(launch).wait(); }

/// Gives a folder and all that it holds to the user of `Launch::unprivileged`.
void give_to_unprivileged(const std::filesystem::path& folder);

}  // namespace packmule::test
