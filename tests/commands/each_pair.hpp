#pragma once

#include "tests/catch.hpp"
#include "tests/support/engines.hpp"

/// A TEST_CASE whose body runs for each pair of `engines`.
#define TEST_EACH_PAIR(name, tags) PACKMULE_PAIRS_AT(name, tags, __COUNTER__)

#define PACKMULE_PAIRS_AT(name, tags, line) PACKMULE_PAIRS_BODY(name, tags, line)
#define PACKMULE_PAIRS_BODY(name, tags, line)                     \
  static void with_pair_##line(Engines engines);                  \
  TEST_CASE(name, tags "[pairs]") {                               \
    const Engines engines = GENERATE(from_range(chosen_pairs())); \
    INFO(name_of(engines));                                       \
    with_pair_##line(engines);                                    \
  }                                                               \
  static void with_pair_##line(Engines engines)
