#include "benchmarks/pair.hpp"

#include "benchmarks/measure.hpp"

namespace packmule::bench {
namespace fs = std::filesystem;

Pair::Pair(const fs::path& original, std::string table, const std::string& via) : table_(std::move(table)) {
  copy_in(original, parent);
  must(parent, {"init", parent, file(parent)});
  must(parent, {"publish", "everything", "--table", table_});
  add_child(parent, child, "everything", {"--via", via});
}

void Pair::copy_in(const fs::path& original, const std::string& name) const {
  fs::copy_file(original, file(name), fs::copy_options::overwrite_existing);
}

void Pair::settle() const {
  for (int trip = 0; trip < 3; ++trip) {
    for (const char* site : {parent, child}) must(site, {"exchange", "drop"});
  }
  for (const auto& leftover : files()) fs::remove(leftover);
}

Pass Pair::time_pass(const std::string& site, int code) const {
  test::Outcome outcome;
  const double seconds = seconds_for([&] { outcome = attempt(site, {"run"}); });
  require_exit("the pass at " + site, outcome, code);
  return {seconds, static_cast<double>(outcome.peak_memory)};
}

double Pair::bytes_waiting() const {
  uintmax_t bytes = 0;
  for (const auto& message : files()) bytes += fs::file_size(message);
  return static_cast<double>(bytes);
}

Checkpoint::Checkpoint(const Pair& pair) : home_(pair.path("")) {
  fs::copy(home_, copy_.path(), fs::copy_options::recursive);
}

void Checkpoint::restore() const {
  for (const auto& entry : fs::directory_iterator(home_)) fs::remove_all(entry);
  fs::copy(copy_.path(), home_, fs::copy_options::recursive);
}

void require_exit(std::string_view program, const test::Outcome& outcome, int code) {
  if (outcome.code == code) return;
  throw std::runtime_error(
      fmt::format("{} exited with {}, not {}:\n{}{}", program, outcome.code, code, outcome.out, outcome.err));
}

}  // namespace packmule::bench
