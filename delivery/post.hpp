#pragma once

#include "model/world.hpp"
#include "store/store.hpp"

namespace packmule {

/// What collecting and sending work with. Several threads may use it at once.
struct Post {
  Store& store;
  const Clock& clock;
  Random& random;
  Report& report;
};

}  // namespace packmule
