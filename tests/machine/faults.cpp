#include "tests/machine/faults.hpp"

#include <thread>

#include "model/text.hpp"
#include "tests/simulator/dice.hpp"

namespace packmule::test::machine {

Words small_disk(const Office& office, const std::string& disk, size_t room) {
  return {"SHIM_DISK=" + (fs::canonical(office.path(".")) / disk).string(),
          fmt::format("SHIM_DISK_ROOM={}", room)};
}

Words full_disk_while(const Office& office, const std::string& disk, const std::string& mark) {
  Words fault = small_disk(office, disk, 0);
  fault.push_back("SHIM_DISK_WHILE=" + office.path(mark).string());
  return fault;
}

Words address_space(size_t size) { return {fmt::format("SHIM_ADDRESS_SPACE={}", size)}; }
Words clock_ahead(Duration offset) { return {fmt::format("SHIM_CLOCK={}", offset.count())}; }

Launch launch_with(const Words& fault, const Office& office, const std::string& site, const Words& words) {
  Launch launch = office.launch(site, words);
  launch.environment.insert(launch.environment.end(), fault.begin(), fault.end());
  launch.environment.insert(launch.environment.end(),
                            {"LD_PRELOAD=" PACKMULE_SHIM, "ASAN_OPTIONS=verify_asan_link_order=0"});
  return launch;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

Books::Books(Engines engines, const Words& link_options) : Office(engines) {
  init("hq", R"(
    CREATE TABLE notes (id INTEGER PRIMARY KEY, body BLOB);
    CREATE TABLE totals (id INTEGER PRIMARY KEY, notes INTEGER);
    INSERT INTO totals VALUES (1, 0))");
  publish("hq", "books", R"(
    [tables.notes]
    [tables.totals]
    resolve = { notes = "add" })");
  Words options = {"--via", "drop"};
  options.insert(options.end(), link_options.begin(), link_options.end());
  add_child("hq", "north", "books", options);
  rounds({"hq", "north"}, 2);
}

void Books::write(const std::string& site, size_t size) {
  std::string body(size, '\0');
  Dice(static_cast<uint64_t>(++written_)).fill({reinterpret_cast<uint8_t*>(body.data()), size});
  database(site)(
      fmt::format("{}; INSERT INTO notes VALUES ({}, {}); UPDATE totals SET notes = notes + 1; COMMIT",
                  either(site, "BEGIN IMMEDIATE", "BEGIN"), written_, blob_literal(engine(site), body)));
}

bool Books::has_all(const std::string& site) const {
  return database(site).rows("SELECT notes, (SELECT count(*) FROM notes) FROM totals") ==
         Lines{fmt::format("{0}|{0}", written_)};
}

void Books::check_level() const {
  for (const char* site : {"hq", "north"}) {
    INFO(site);
    CHECK(has_all(site));
    const auto status = must(site, {"status", "--json"}).out;
    CHECK(json_at(status, "$.links[0].state") == "'ok'");
    CHECK(json_at(status, "$.links[0].unconfirmed") == "0");
  }
  const bool notes_are_equal = rows_at(*this, "hq", "notes") == rows_at(*this, "north", "notes");
  CHECK(notes_are_equal);
}

void Books::check_recovery() const {
  rounds({"hq", "north"}, 4);
  check_level();
}

uint64_t Books::queue_size(const std::string& site) const {
  return fs::file_size(path(site) / "packmule-queue" / "queue");
}

}  // namespace packmule::test::machine
