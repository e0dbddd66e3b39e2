// Messages get through exactly once, whatever happens to the carrier and to the agents.
#include <algorithm>
#include <csignal>
#include <random>
#include <thread>
#include <utility>

#include "model/text.hpp"
#include "tests/commands/observing.hpp"

namespace packmule::test::commands {
namespace {

using Clock = std::chrono::steady_clock;

const Words small_messages = {"--via", "drop", "--max-message-size", "1kB"};

std::string noise(std::mt19937& random, size_t size) {
  std::string bytes(size, 0);
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

void add_bulky_notes(Sql& database) {
  std::mt19937 random;
  Words rows;
  for (int id = 2; id <= 101; ++id)
    rows.push_back("(" + std::to_string(id) + ", '" + hex(noise(random, 60)) + "')");
  database("INSERT INTO notes VALUES " + join(rows, ", "));
}

/// Accounts of 100 each. Every transfer adds to a journal, so one that is lost or repeated shows.
class Bank : public Pair {
 public:
  Bank(Engines engines, const std::string& journal_mode, unsigned seed)
      : Pair(engines,
             R"(
               CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance INTEGER, memo BLOB);
               CREATE TABLE journal (id INTEGER PRIMARY KEY);)" +
                 with_series(0, 59) + "INSERT INTO accounts SELECT n, 100, NULL FROM series",
             small_messages),
        random_(seed) {
    for (Sql* site : {&hq, &north}) {
      if (site->engine() == Engine::sqlite)
        (*site)("PRAGMA synchronous = OFF; PRAGMA journal_mode = " + journal_mode);
    }
  }

  /// The parent moves money among the first forty accounts, and the child among the rest.
  void transfer(const std::string& site) {
    const bool at_parent = site == "hq";
    const auto move = [&](const std::string& amount) {
      return "UPDATE accounts SET memo = " + blob_literal(engine(site), noise(random_, 200)) +
             ", balance = balance + " + amount +
             " WHERE id = " + std::to_string(at_parent ? below(40) : 40 + below(20)) + ";";
    };
    const auto amount = std::to_string(1 + below(50));
    std::string sql = either(site, "BEGIN IMMEDIATE;", "BEGIN;") + move(amount);
    sql += move("-" + amount);
    (at_parent ? hq
               : north)(sql + "INSERT INTO journal VALUES (" + std::to_string(++transfers) + "); COMMIT");
  }

  /// A pass, during which the application writes and reads. Half are killed, within a usual pass's length.
  void troubled_pass(const std::string& site) {
    const bool is_doomed = below(2) == 0;
    const auto start = Clock::now();
    Process pass(launch(site, {"run"}));
    for (const auto end = start + usual_length_ * below(100) / 100; Clock::now() < end && pass.running();)
      std::this_thread::yield();
    if (is_doomed) pass.signal(SIGKILL);
    transfer(site);
    check_totals();
    const Outcome outcome = pass.wait();
    if (outcome.code == 128 + SIGKILL) {
      ++kills;
    } else {
      check_outcome(outcome, 0, {});
      usual_length_ = Clock::now() - start;
    }
    check_totals();
  }

  /// Harms some of the messages that wait for a site, and brings back some that it held up earlier.
  void harm_messages(const std::string& site) {
    for (const auto& file : messages_for(*this, site)) {
      if (const size_t fault = below(4 * faults.size()); fault < faults.size() && !is_ours(file)) {
        harm(file, static_cast<Fault>(fault));
        ++faults[fault];
      }
    }
    if (below(2) == 0) release_messages();
  }

  void release_messages() {
    for (const auto& [box, bytes] : std::exchange(held_up_, {})) save(new_name(box), bytes);
  }

  void check_totals() {
    REQUIRE(north.number("SELECT sum(balance) FROM accounts") == 6000);
    REQUIRE(hq.number("SELECT sum(balance) FROM accounts") == 6000);
  }

  int transfers = 0;
  int kills = 0;
  std::vector<int> faults = std::vector<int>(fault_count);

 private:
  enum Fault { lose, repeat, reorder, truncate, flip, fault_count };

  void harm(const fs::path& file, Fault fault) {
    std::string bytes = contents(file);
    if (fault == repeat || fault == reorder) held_up_.emplace_back(file.parent_path(), bytes);
    if (fault != repeat) fs::remove(file);
    const size_t place = below(bytes.size());
    bytes[place] = static_cast<char>(bytes[place] ^ (1 << below(8)));
    if (fault == truncate) save(new_name(file.parent_path()), bytes.substr(0, place));
    if (fault == flip) save(new_name(file.parent_path()), bytes);
  }

  fs::path new_name(const fs::path& box) { return box / ("stray" + std::to_string(++strays_) + ".mule"); }
  static bool is_ours(const fs::path& file) { return file.filename().string().starts_with("stray"); }
  unsigned below(size_t limit) { return static_cast<unsigned>(random_() % limit); }

  std::mt19937 random_;
  Clock::duration usual_length_ = std::chrono::milliseconds(10);
  std::vector<std::pair<fs::path, std::string>> held_up_;
  int strays_ = 0;
};

/// As some cameras and Macs leave a FAT stick.
void shout_and_litter(const Office& office, const fs::path& stick) {
  const auto shout = [](const fs::path& path) {
    std::string name = path.filename();
    for (char& c : name) c = static_cast<char>(std::toupper(c));
    fs::rename(path, path.parent_path() / name);
    save(path.parent_path() / ("._" + name), "Mac OS X resource fork");
  };
  for (const auto& file : office.files(stick)) shout(file);
  for (const auto& box : std::vector<fs::path>(fs::directory_iterator(office.path(stick)), {})) shout(box);
}

}  // namespace

TEST_EACH_PAIR("transfers add up while messages are harmed and agents are killed", "[commands]") {
  const std::string journal_mode =
      GENERATE_COPY(take(engines == Engines{} ? 2 : 1, values({"WAL", "DELETE"})));
  const unsigned seed = std::random_device()();
  CAPTURE(journal_mode, seed);
  Bank bank(engines, journal_mode, seed);
  const auto has_suffered = [&] { return bank.kills >= 15 && std::ranges::min(bank.faults) >= 3; };
  for (int round = 0; round < 40 || (round < 400 && !has_suffered()); ++round) {
    for (const std::string site : {"hq", "north"}) {
      for (int i = 0; i < 3; ++i) bank.transfer(site);
      bank.harm_messages(site);
      bank.troubled_pass(site);
    }
  }
  CHECK(has_suffered());

  bank.release_messages();
  const auto is_confirmed = [&](const char* site) { return link_status(bank, site, "unconfirmed") == "0"; };
  for (int round = 0; round < 20 && (round == 0 || !is_confirmed("hq") || !is_confirmed("north")); ++round) {
    bank.rounds({"hq", "north"}, 2);
    bank.check_totals();
  }
  CHECK(rows_at(bank, "north", "accounts") == rows_at(bank, "hq", "accounts"));
  for (const char* site : {"hq", "north"}) {
    CHECK(bank.database(site).number("SELECT count(*) FROM journal") == bank.transfers);
    CHECK(is_confirmed(site));
    CHECK(link_status(bank, site, "conflicts") == "0");
  }
}

TEST_EACH_PAIR("a batch in many messages is applied whole and only the missing one is resent", "[commands]") {
  Pair pair(engines, Pair::notes, small_messages);
  add_bulky_notes(pair.hq);
  pair.must("hq", {"run"});
  const auto messages = messages_for(pair, "north");
  REQUIRE(messages.size() > 5);
  for (const auto& file : messages) CHECK(fs::file_size(file) <= 1000);
  CHECK(link_status(pair, "hq", "unconfirmed") == std::to_string(messages.size()));

  fs::remove(messages[2]);
  pair.must("north", {"run"});
  CHECK(rows_at(pair, "north", "notes") == Lines{"1|'one'"});
  pair.must("hq", {"run"});
  CHECK(messages_for(pair, "north").size() == 1);
  pair.must("north", {"run"});
  CHECK(rows_at(pair, "north", "notes") == rows_at(pair, "hq", "notes"));
}

TEST_EACH_PAIR("a lost last message is found without help or sent at once by resend", "[commands]") {
  Pair pair(engines);
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  fs::remove(messages_for(pair, "north").at(0));
  SECTION("by plain passes") { pair.rounds({"hq", "north"}, 4); }
  SECTION("by resend") {
    pair.must("hq", {"run", "--resend"});
    pair.must("north", {"run"});
  }
  pair.check_both("notes", {"1|'one'", "2|'two'"});
}

TEST_EACH_PAIR("a message that comes again does not undo what came after it", "[commands]") {
  Pair pair(engines);
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  const auto file = messages_for(pair, "north").at(0);
  const auto bytes = contents(file);
  pair.must("north", {"run"});
  pair.north("DELETE FROM notes WHERE id = 2");
  save(file, bytes);
  pair.settle();
  pair.check_both("notes", {"1|'one'"});
  check_idle(pair, {"hq", "north"});
}

TEST_CASE("a message that is still being copied is left alone until it is whole", "[commands]") {
  Pair pair;
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  const auto file = messages_for(pair, "north").at(0);
  const auto bytes = contents(file);
  for (const size_t size : {size_t{0}, size_t{3}, bytes.size() / 2, bytes.size() - 1}) {
    save(file, bytes.substr(0, size));
    pair.must("north", {"run"});
    CHECK(contents(file) == bytes.substr(0, size));
    CHECK(rows_at(pair, "north", "notes") == Lines{"1|'one'"});
  }
  save(file, bytes);
  pair.must("north", {"run"});
  pair.check_both("notes", {"1|'one'", "2|'two'"});
  CHECK(!fs::exists(file));
}

TEST_EACH_PAIR("after a stick is lost one round trip levels both ends and confirms", "[commands]") {
  Pair pair(engines);
  for (const char* stick : {"lost", "next"}) fs::create_directory(pair.path(stick));
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.north("INSERT INTO notes VALUES (3, 'three')");
  pair.must("hq", {"exchange", "lost"});
  SECTION("on its way out") {}
  SECTION("on its way back") { pair.must("north", {"exchange", "lost"}); }

  pair.hq("INSERT INTO notes VALUES (4, 'four')");
  pair.must("hq", {"exchange", "next"});
  for (const char* site : {"north", "hq"}) {
    shout_and_litter(pair, "next");
    CHECK(pair.must(site, {"exchange", "next"}).err.empty());
    CHECK(messages_for(pair, site, "next").empty());
  }
  pair.check_both("notes", {"1|'one'", "2|'two'", "3|'three'", "4|'four'"});
  CHECK(link_status(pair, "hq", "unconfirmed") == "0");
}

TEST_CASE("a batch that is larger than the stick crosses in several trips", "[commands]") {
  Pair pair(Pair::notes, {"--max-message-size", "1kB"});
  fs::create_directory(pair.path("stick"));
  add_bulky_notes(pair.hq);
  pair.must("hq", {"exchange", "stick"});
  const size_t count = pair.files("stick").size();
  constexpr size_t room = 4;
  REQUIRE(count > room);
  for (size_t trip = 0; trip <= count / room + 1; ++trip) {
    const auto files = pair.files("stick");
    for (size_t i = room; i < files.size(); ++i) fs::remove(pair.path(files[i]));
    for (const char* site : {"north", "hq"}) pair.must(site, {"exchange", "stick"});
  }
  CHECK(rows_at(pair, "north", "notes") == rows_at(pair, "hq", "notes"));
  CHECK(link_status(pair, "hq", "unconfirmed") == "0");
}

TEST_CASE("exchanges leave names that FAT can hold and do not pile up files", "[commands]") {
  Pair pair(Pair::notes, {"--max-message-size", "1kB"});
  add_bulky_notes(pair.hq);
  pair.must("hq", {"exchange", "drop"});
  const size_t count = pair.files().size();
  REQUIRE(count > 5);
  for (const auto& file : pair.files())
    CHECK(file.filename().string().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") ==
          std::string::npos);
  for (int i = 0; i < 4; ++i) pair.must("hq", {"exchange", "drop"});
  CHECK(pair.files().size() == count);

  for (int i = 0; i < 3; ++i) {
    for (const char* site : {"north", "hq"}) pair.must(site, {"exchange", "drop"});
  }
  CHECK(pair.files().empty());
  CHECK(rows_at(pair, "north", "notes") == rows_at(pair, "hq", "notes"));
}

TEST_CASE("a folder that is not mounted means try later and is never created", "[commands]") {
  Pair pair;
  fs::remove_all(pair.path("drop"));
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  check_outcome(pair.attempt("hq", {"run"}), 75, {"drop is not there", "Nothing is lost"});
  check_outcome(pair.attempt("hq", {"exchange", "drop"}), 75, {"drop is not there"});
  CHECK_THAT(pair.attempt("hq", {"check"}).out, says("FAILED  carrier"));
  CHECK(!fs::exists(pair.path("drop")));

  fs::create_directory(pair.path("drop"));
  pair.rounds({"hq", "north"}, 1);
  pair.check_both("notes", {"1|'one'", "2|'two'"});
}

}  // namespace packmule::test::commands
