#include "benchmarks/measure.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "model/error.hpp"
#include "transports/files.hpp"

namespace packmule::bench {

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

}  // namespace packmule::bench
