#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "agent/cli/meter.hpp"
#include "model/world.hpp"

namespace packmule::cli {

/// The standard streams, and the exit code. Text from users and from peers passes through here, and none of
/// it can drive the terminal. Any thread may use it.
class Console final : public Report {
 public:
  Console();

  void failure(const Error& error) override;
  void warning(const Error& error) override;
  /// Shown on a terminal only, so that cron has nothing to mail.
  void progress(const std::string& line) override;
  /// In one line of the terminal, which whatever is printed next replaces.
  void headway(const Headway& headway) override;
  bool is_watched() const override { return on_terminal_; }

  void print(std::string_view line);
  /// Rows of cells, in columns that line up.
  void print_table(const std::vector<std::vector<std::string>>& rows);
  /// For text that is ours or already escaped, such as JSON.
  void print_verbatim(std::string_view text);

  /// Throws if some of what was printed could not be written, as when it goes to a full disk.
  void finish();

  /// For an outcome that has been printed in another form.
  void needs_person();
  /// For an agent that was told to stop, and did.
  void forget_failures();
  bool has_shown_progress() const { return has_shown_progress_; }
  int exit_code() const { return exit_code_; }

 private:
  void complain(std::string_view kind, const Error& error);

  void wipe_headway();

  std::mutex mutex_;
  Meter meter_;
  std::atomic<bool> shows_headway_ = false;
  bool on_terminal_;
  bool has_shown_progress_ = false;
  int exit_code_ = 0;
  std::map<std::string, std::chrono::steady_clock::time_point> said_;
};

}  // namespace packmule::cli
