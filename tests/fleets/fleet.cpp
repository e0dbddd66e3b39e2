#include "tests/fleets/fleet.hpp"

#include "model/text.hpp"

namespace packmule::test::fleets {

Fleet::Fleet(Engines engines, const std::string& sql, const Words& definition,
             const std::string& subscription, const Words& invitation)
    : Office(engines) {
  init("hq", sql);
  if (definition[0].starts_with("--")) {
    Words words = {"publish", "all"};
    words.insert(words.end(), definition.begin(), definition.end());
    must("hq", words);
  } else {
    publish("hq", "all", definition[0]);
  }
  grow("hq", "north", subscription, invitation);
}

void Fleet::grow(const std::string& parent, const std::string& child, const std::string& subscription,
                 Words options) {
  options.insert(options.end(), {"--via", "drop"});
  add_child(parent, child, subscription, options);
  rounds({parent, child}, 1);
  sites.insert(sites.begin(), child);
}

void Fleet::settle() const { rounds(sites, sites.size() > 2 ? 4 : 3); }

Outcome Fleet::send_up() const {
  must("north", {"run"});
  return attempt("hq", {"run"});
}

Outcome Fleet::skip(const std::string& site, const std::string& link) const {
  Outcome outcome = must(site, {"skip", link});
  must(site, {"run"});
  settle();
  return outcome;
}

void Fleet::check_all(const std::string& table, const Lines& expected) const {
  for (const auto& site : sites) {
    INFO(site << ": " << table);
    CHECK(rows_at(*this, site, table) == expected);
  }
}

Lines conflicts_at(const Office& office, const std::string& site, const Words& keys) {
  const auto json = office.must(site, {"conflicts", "--json"}).out;
  Lines lines;
  for (size_t i = 0; json_at(json, "$[" + std::to_string(i) + "]") != "missing"; ++i) {
    Words cells;
    for (const auto& key : keys) cells.push_back(json_at(json, "$[" + std::to_string(i) + "]." + key));
    lines.push_back(join(cells, "|"));
  }
  return lines;
}

Outcome Fleet::restore_all(const std::string& site) const {
  Words words = conflicts(site, {"id"});
  words.insert(words.begin(), {"conflicts", "restore"});
  return attempt(site, words);
}

}  // namespace packmule::test::fleets
