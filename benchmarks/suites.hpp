// Each suite prints its method and its figures, and throws if a copy differs from its source.
#pragma once

#include "benchmarks/measure.hpp"

namespace packmule::bench {

void apply_suite(const Effort& effort);
void capture_suite(const Effort& effort);
void load_suite(const Effort& effort);
void fleet_suite(const Effort& effort);
void growth_suite(const Effort& effort);
void shapes_suite(const Effort& effort);
void latency_suite(const Effort& effort);
void carriers_suite(const Effort& effort);
void postgres_suite(const Effort& effort);
void postgres_latency_suite(const Effort& effort);
void relations_suite(const Effort& effort);

}  // namespace packmule::bench
