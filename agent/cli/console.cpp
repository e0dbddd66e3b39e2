#include "agent/cli/console.hpp"

#include <sysexits.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

namespace packmule::cli {
namespace {

constexpr int person_needed = 1;
constexpr int wrong_command_line = 2;
/// An agent that keeps running meets the same fault again and again.
constexpr auto between_repeats = std::chrono::minutes(10);

/// Control characters, those of C1 too, become visible.
std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    const bool starts_c1 = byte == 0xc2 && i + 1 < text.size() && static_cast<uint8_t>(text[i + 1]) < 0xa0;
    if (byte >= 0x20 && byte != 0x7f && !starts_c1) {
      shown += text[i];
    } else {
      shown += fmt::format("\\x{:02x}", starts_c1 ? static_cast<uint8_t>(text[++i]) : byte);
    }
  }
  return shown;
}

void write(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

}  // namespace

Console::Console() : on_terminal_(::isatty(STDOUT_FILENO) == 1) {}

void Console::complain(std::string_view kind, const Error& error) {
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(said_, [&](const auto& each) {
    return said_.size() < 1000 ? now - each.second > between_repeats : true;
  });
  if (!said_.emplace(error.what(), now).second) return;
  auto text = fmt::format("{}: {}\n", kind, printable(error.what()));
  std::istringstream advice(error.advice());
  for (std::string line; std::getline(advice, line);) text += "  " + printable(line) + "\n";
  wipe_headway();
  std::fflush(stdout);
  write(stderr, text);
}

void Console::failure(const Error& error) {
  const std::lock_guard lock(mutex_);
  complain("error", error);
  if (error.remedy() != Remedy::try_later)
    exit_code_ = error.remedy() == Remedy::command_line ? wrong_command_line : person_needed;
  if (exit_code_ == 0) exit_code_ = EX_TEMPFAIL;
}

void Console::warning(const Error& error) {
  const std::lock_guard lock(mutex_);
  complain("warning", error);
}

void Console::progress(const std::string& line) {
  const std::lock_guard lock(mutex_);
  has_shown_progress_ = true;
  if (on_terminal_) print(line);
}

void Console::headway(const Headway& headway) {
  if (!on_terminal_) return;
  const std::lock_guard lock(mutex_);
  const auto line = meter_.line_for(headway, std::chrono::steady_clock::now());
  if (!line) return;
  shows_headway_ = true;
  write(stdout,
        "\r\x1b[K\x1b[?7l" + printable(*line) + "\x1b[?7h");  // A line that wrapped could not be wiped.
  std::fflush(stdout);
}

void Console::wipe_headway() {
  if (shows_headway_.exchange(false)) write(stdout, "\r\x1b[K");
}

void Console::print(std::string_view line) { print_verbatim(printable(line) + "\n"); }

void Console::print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      line += fmt::format("{:{}}", row[i], i + 1 < row.size() ? widths[i] + 2 : 1);
    print(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void Console::print_verbatim(std::string_view text) {
  wipe_headway();
  write(stdout, text);
}

void Console::finish() {
  wipe_headway();
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw Error(Remedy::person, "cannot write all of the output",
              "The command's work is done, but what it printed is incomplete. Check where that goes.");
}

void Console::needs_person() { exit_code_ = person_needed; }
void Console::forget_failures() { exit_code_ = 0; }

}  // namespace packmule::cli
