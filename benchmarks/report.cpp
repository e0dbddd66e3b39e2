#include "benchmarks/report.hpp"

#include <curl/curl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sqlite3.h>
#include <unistd.h>
#include <zmq.h>
#include <zstd.h>

#include <cstdio>
#include <fstream>

#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule::bench {
namespace {

void print_line(std::string_view line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "an unnamed processor";
}

uint64_t usable_cores() {
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  return static_cast<uint64_t>(CPU_COUNT(&cores));
}

std::string zeromq_version() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  zmq_version(&major, &minor, &patch);
  return fmt::format("{}.{}.{}", major, minor, patch);
}

}  // namespace

void print_conditions(const Effort& effort) {
  const auto memory = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  print_line(fmt::format("{} of {}, {} of memory; SQLite {}, zstd {}, libcurl {}, ZeroMQ {}.",
                         counted(usable_cores(), "core"), processor_name(), show_size(memory),
                         sqlite3_libversion(), ZSTD_versionString(),
                         curl_version_info(CURLVERSION_NOW)->version, zeromq_version()));
  print_line(fmt::format(
      "Medians of {}, at scale {}. packmule runs as a whole process, SQLite is in WAL mode, every database\n"
      "syncs each commit, and every result is checked for equality.",
      counted(static_cast<uint64_t>(effort.rounds), "round"), effort.scale));
}

void start_table(std::string_view title, std::string_view method, const std::vector<std::string>& columns) {
  print_line(fmt::format("\n## {}\n\n{}\n", title, method));
  print_row(columns);
  print_row(std::vector<std::string>(columns.size(), "---"));
}

void print_row(const std::vector<std::string>& cells) { print_line("| " + join(cells, " | ") + " |"); }

std::string show_seconds(double seconds) { return fmt::format("{:.2f} s", seconds); }
std::string show_bytes(double bytes) { return show_size(static_cast<uint64_t>(bytes)); }
std::string show_ratio(double ratio) { return fmt::format("{:.2f}x", ratio); }
std::string show_delay(double seconds) { return fmt::format("{:.1f} ms", seconds * 1000); }
std::string show_share(double share) { return fmt::format("{:.2f}%", 100 * share); }

std::string show_count(int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", show_count(count / 1000), count % 1000);
}

}  // namespace packmule::bench
