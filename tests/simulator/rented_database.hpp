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

 private:
  std::string name_;
  std::string url_;
};

}  // namespace packmule::test
