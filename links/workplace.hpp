#pragma once

#include "databases/database.hpp"
#include "delivery/post.hpp"
#include "delivery/stream.hpp"
#include "model/site_numbers.hpp"

namespace packmule {

/// Where the streams meet the database. One thread at a time works here, and holds the site's work lock.
struct Workplace : Post {
  Database& database;
  SiteNumbers numbers;
};

inline Token last_scan(const Store& store) { return LastScan::get(store.read()).value(); }

}  // namespace packmule
