#pragma once

#include "databases/database.hpp"
#include "delivery/post.hpp"
#include "model/site_numbers.hpp"
#include "store/shelf.hpp"

namespace packmule {

/// Where the streams meet the database. One thread at a time works here, and holds the site's work lock.
struct Workplace : Post {
  Database& database;
  SiteNumbers numbers;
};

/// The token of the last scan whose batches were published.
using LastScan = Shelf<ShelfName::scan, Token>;

inline Token last_scan(const Store& store) { return LastScan::get(store.read()).value(); }

}  // namespace packmule
