#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <boost/program_options.hpp>

#include "benchmarks/report.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

namespace options = boost::program_options;

struct Suite {
  std::string_view name;
  void (*run)(const Effort&);
};

constexpr std::array suites = {
    Suite{"apply", apply_suite},        Suite{"capture", capture_suite},
    Suite{"load", load_suite},          Suite{"fleet", fleet_suite},
    Suite{"growth", growth_suite},      Suite{"shapes", shapes_suite},
    Suite{"latency", latency_suite},    Suite{"carriers", carriers_suite},
    Suite{"postgres", postgres_suite},  Suite{"postgres-latency", postgres_latency_suite},
    Suite{"relations", relations_suite}};

struct Request {
  Effort effort;
  std::vector<Suite> suites;
  bool wants_help = false;
};

std::string usage() {
  std::string text = "Usage: packmule_bench [--scale FRACTION] [--rounds N] [SUITE...]\nSuites:";
  for (const Suite& suite : suites) text += fmt::format(" {}", suite.name);
  return text + "\nIts files lie in $TMPDIR, which should be on a real disk.\n";
}

Suite suite_named(const std::string& name) {
  const auto* suite = std::ranges::find(suites, name, &Suite::name);
  if (suite == suites.end()) throw options::error("there is no suite named " + name);
  return *suite;
}

Request parse(int count, char** words) {
  Request request;
  std::vector<std::string> names;
  options::options_description known;
  known.add_options()("scale", options::value(&request.effort.scale));
  known.add_options()("rounds", options::value(&request.effort.rounds));
  known.add_options()("help", options::bool_switch(&request.wants_help));
  known.add_options()("suite", options::value(&names));
  options::positional_options_description bare;
  bare.add("suite", -1);
  options::variables_map values;
  options::store(options::command_line_parser(count, words).options(known).positional(bare).run(), values);
  options::notify(values);

  if (!(request.effort.scale > 0) || request.effort.rounds < 1)
    throw options::error("--scale and --rounds must be above 0");
  for (const auto& name : names) request.suites.push_back(suite_named(name));
  if (names.empty()) request.suites.assign(suites.begin(), suites.end());
  return request;
}

void serve(const Request& request) {
  if (request.wants_help) return fmt::print("{}", usage());
  // The peer runs in this process, and is quicker without these locks.
  sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  print_conditions(request.effort);
  for (const Suite& suite : request.suites) suite.run(request.effort);
}

}  // namespace
}  // namespace packmule::bench

int main(int count, char** words) {
  using namespace packmule::bench;
  try {
    serve(parse(count, words));
    return 0;
  } catch (const options::error& error) {
    fmt::print(stderr, "error: {}\n{}", error.what(), usage());
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
