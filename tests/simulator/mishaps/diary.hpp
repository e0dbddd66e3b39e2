#pragma once

#include "tests/simulator/mishaps/writes.hpp"

namespace packmule::test::mishaps {

/// Traces the rows and the conflicts that a site has gained or lost since it was last looked at.
class Diary {
 public:
  void note(Member& at);

 private:
  std::map<std::filesystem::path, std::set<std::string>> seen_;
};

}  // namespace packmule::test::mishaps
