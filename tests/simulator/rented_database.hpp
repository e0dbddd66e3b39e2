#pragma once

#include <string>

namespace packmule::test {

/// A new database on the process's one PostgreSQL server, which starts when it is first needed.
class RentedDatabase {
 public:
  RentedDatabase();
  RentedDatabase(const RentedDatabase&) = delete;
  RentedDatabase& operator=(const RentedDatabase&) = delete;
  ~RentedDatabase();

  const std::string& url() const { return url_; }

  /// Puts a copy of one rented database, with no slot, in the place of another. Nobody may be using either.
  static void copy(const std::string& from_url, const std::string& to_url);

 private:
  std::string name_;
  std::string url_;
};

}  // namespace packmule::test
