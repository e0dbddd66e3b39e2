#include "benchmarks/sites.hpp"

#include <fmt/core.h>

#include <fstream>
#include <thread>

#include "benchmarks/measure.hpp"

namespace packmule::bench {
namespace fs = std::filesystem;

void Sites::settle() const {
  for (int trip = 0; trip < 3; ++trip) {
    for (const char* site : {parent, child}) must(site, {"exchange", "drop"});
  }
  for (const auto& leftover : files()) fs::remove(leftover);
}

Pass Sites::time_pass(const std::string& site, int code) const {
  test::Outcome outcome;
  const double seconds = seconds_for([&] { outcome = attempt(site, {"run"}); });
  require_exit("the pass at " + site, outcome, code);
  return {seconds, static_cast<double>(outcome.peak_memory), Seconds(outcome.processor_time).count()};
}

Pass Sites::watch_pass(const std::string& site, const Words& wrapper) const {
  test::Launch command = launch(site, {"run"});
  command.words.insert_range(command.words.begin(), wrapper);
  double most = 0;
  const double seconds = seconds_for([&] {
    test::Process agent(command);
    for (; agent.running(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      std::ifstream status(fmt::format("/proc/{}/status", agent.id()));
      std::string name;
      std::getline(status, name);
      for (std::string line; name.ends_with("\tpackmule") && std::getline(status, line);) {
        if (line.starts_with("RssAnon:"))
          most = std::max(most, 1024 * std::stod(line.substr(line.find(':') + 1)));
      }
    }
    require_exit("the pass at " + site, agent.wait());
  });
  return {seconds, most};
}

double Sites::time_quick(const Words& command) const {
  std::vector<double> times(15);
  for (double& time : times) time = seconds_for([&] { must(parent, command); });
  return quantile(times, 0.5);
}

double Sites::bytes_waiting() const {
  uintmax_t bytes = 0;
  for (const auto& message : files()) bytes += fs::file_size(message);
  return static_cast<double>(bytes);
}

void require_exit(std::string_view program, const test::Outcome& outcome, int code) {
  if (outcome.code == code) return;
  throw std::runtime_error(
      fmt::format("{} exited with {}, not {}:\n{}{}", program, outcome.code, code, outcome.out, outcome.err));
}

}  // namespace packmule::bench
