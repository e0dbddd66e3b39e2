#include "benchmarks/measure.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <thread>

#include "model/error.hpp"
#include "transports/files.hpp"

namespace packmule::bench {
namespace {

/// Of all their threads, so far.
Seconds processor_time(const std::vector<pid_t>& processes) {
  Seconds sum{};
  for (const pid_t process : processes) {
    clockid_t clock{};
    timespec time{};
    if (::clock_getcpuclockid(process, &clock) != 0 || ::clock_gettime(clock, &time) != 0)
      throw std::runtime_error("cannot read a process's processor time");
    sum += std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  return sum;
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<size_t>(std::ceil(share * static_cast<double>(values.size()))) - 1);
}

int64_t Effort::scaled(int64_t full) const {
  return std::max<int64_t>(1, std::llround(static_cast<double>(full) * scale));
}

void flush_disk() {
  const Descriptor folder(::open(std::filesystem::temp_directory_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder || ::syncfs(folder.number()) != 0) throw system_failure("sync the temporary folder");
}

double seconds_for(const std::function<void()>& work) {
  flush_disk();
  ::malloc_trim(0);  // The peak memory of a program starts at what we hold as we start it.
  const auto start = Stopwatch::now();
  work();
  return Seconds(Stopwatch::now() - start).count();
}

std::vector<double> shares_of_core(const std::vector<std::vector<pid_t>>& groups, Seconds span) {
  std::vector<Seconds> before(groups.size());
  std::ranges::transform(groups, before.begin(), processor_time);
  const Seconds slept(seconds_for([&] { std::this_thread::sleep_for(span); }));
  std::vector<double> shares(groups.size());
  for (size_t i = 0; i < groups.size(); ++i) shares[i] = (processor_time(groups[i]) - before[i]) / slept;
  return shares;
}

}  // namespace packmule::bench
