// ZeroMQ calls between real agents, and strangers at the parent's door.
#include <arpa/inet.h>
#include <sys/socket.h>

#include "tests/carriers/shops.hpp"

namespace packmule::test::shops {
namespace {

namespace fs = std::filesystem;

size_t memory_of(pid_t id) {
  const auto status = run({.words = {"cat", fmt::format("/proc/{}/status", id)}}).out;
  return std::stoul(status.substr(status.find("VmRSS:") + 6)) * 1024;
}

uintmax_t size_of(const std::vector<fs::path>& files) {
  uintmax_t size = 0;
  for (const auto& file : files) size += fs::file_size(file);
  return size;
}

/// Opens as ZeroMQ would, then repeats `frame`. Returns whether the listener hung up before 64 MB had gone.
bool is_turned_away(int port, const std::string& opening, const std::string& frame) {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(static_cast<uint16_t>(port))};
  ::inet_pton(AF_INET, server_host, &address.sin_addr);
  REQUIRE(::connect(socket.number(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  const auto say = [&](const std::string& bytes) {
    return ::send(socket.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL) >= 0;
  };
  say(opening);
  for (size_t sent = 0; sent < 64'000'000; sent += frame.size()) {
    if (!say(frame)) return true;
  }
  return false;
}

std::string greeting(std::string mechanism) {
  mechanism.resize(52);
  return std::string("\xff\0\0\0\0\0\0\0\1\x7f\3\1", 12) + mechanism;
}

std::string frame_header(char flags, uint64_t size) {
  std::string header(1, flags);
  for (int shift = 56; shift >= 0; shift -= 8) header += static_cast<char>(size >> shift);
  return header;
}

void copy_ticket_for(const Shop& shop, const std::string& child, const std::string& thief) {
  shop.must("hq", {"invite", child, "--subscribe", "notes", "--ticket", "ticket", "--via", shop.via(child)});
  fs::copy_file(shop.path("ticket"), shop.path("copy"));
  shop.must(child, {"join", "ticket", child + ".db"});
  shop.must(thief, {"join", "copy", thief + ".db"});
}

}  // namespace

TEST_CASE("one call carries far more than the window in both directions", "[carriers]") {
  ZeroMqShop shop;
  shop.write("hq", "down", 10'000'000);
  shop.add("north");
  shop.must("north", {"run"});
  CHECK(shop.has("north", "down"));
  shop.write("north", "up", 10'000'000);
  shop.must("north", {"run"});
  CHECK(shop.agrees("north"));
  CHECK(shop.status("north", "hq")["unconfirmed"] == 0);

  shop.add("south");
  shop.start("south");
  shop.await_note("south", "up");
  shop.write("hq", "down again", 10'000'000);
  shop.await_note("south", "down again");
  CHECK(shop.agrees("south"));
  CHECK(shop.line().bytes_passed() < 52'000'000);  // Nothing went twice.
}

TEST_CASE("a line that is always cut early still gets the first load through", "[carriers]") {
  ZeroMqShop shop;
  shop.write("hq", "large", 2'000'000);
  shop.add("north");
  int cuts = 0;
  for (; cuts < 20 && !shop.has("north", "large"); ++cuts) {
    shop.line().cut_after(600'000);
    shop.attempt("north", {"run"});
  }
  CHECK(cuts > 3);
  CHECK(shop.agrees("north"));
}

TEST_CASE("what a child wrote while its parent was down arrives once with a later pass", "[carriers]") {
  ZeroMqShop shop;
  shop.add("north");
  shop.settle("north");
  shop.stop_server();
  shop.database("hq")(
      "CREATE TABLE arrivals(name); CREATE TRIGGER note AFTER INSERT ON notes "
      "BEGIN INSERT INTO arrivals VALUES (new.name); END");
  shop.write("north", "only");
  CHECK(shop.attempt("north", {"run"}).code == 75);
  shop.start_server();
  shop.must("north", {"run"});
  CHECK(shop.has("hq", "only"));
  shop.must("north", {"run", "--resend"});
  CHECK(shop.database("hq").rows("SELECT * FROM arrivals") == Lines{"'only'"});
}

TEST_CASE("a used ticket opens no call", "[carriers]") {
  ZeroMqShop shop;
  copy_ticket_for(shop, "north", "thief");
  shop.settle("north");
  shop.write("hq", "secret");
  check_failure(shop.attempt("thief", {"run"}), 1, "does not know this site's key");
  CHECK_FALSE(shop.has("thief", "first"));
  shop.must("north", {"run"});
  CHECK(shop.has("north", "secret"));
}

TEST_CASE("a second holder of a ticket that gets on the line is told off and costs the first nothing",
          "[carriers]") {
  ZeroMqShop shop;
  copy_ticket_for(shop, "north", "thief");
  shop.must("north", {"exchange", "drop"});
  shop.must("hq", {"exchange", "drop"});
  shop.start("thief");
  await_condition("the thief is told", [&] { return shop.status("thief", "hq")["state"] == "held"; });
  shop.write("hq", "secret");
  shop.settle("north");
  CHECK(shop.agrees("north"));
  CHECK_FALSE(shop.has("thief", "first"));
  CHECK_THAT(shop.stop("hq").err, says("a second site"));
}

TEST_CASE("a child of another parent is turned away", "[carriers]") {
  ZeroMqShop shop;
  Shop other;
  other.add_child("hq", "north", "notes", {"--via", shop.via("north")});
  shop.add("north");
  check_failure(other.attempt("north", {"run"}), 75, "may not be this site's parent");
  CHECK(shop.line().bytes_passed() < 1000);
  CHECK(shop.status("hq", "north")["last_contact"].is_null());
}

TEST_CASE("a stranger who floods the listener grows neither its memory nor its disk", "[carriers]") {
  ZeroMqShop shop;
  shop.add("north");
  shop.settle("north");
  const auto memory = memory_of(shop.agent_id("hq"));
  const auto disk = size_of(shop.files("hq"));
  constexpr char long_frame = 2;
  constexpr char more_follow = 1;
  const std::string filling(100'000, 'M');
  const std::string oldest_greeting("\1\0", 2);
  for (const auto& opening : {greeting("CURVE"), greeting("NULL"), greeting("PLAIN"), oldest_greeting}) {
    const int port = shop.listening_port;
    CHECK(is_turned_away(port, opening + frame_header(long_frame, 1'000'000'000), filling));
    CHECK(is_turned_away(port, opening, frame_header(long_frame | more_follow, filling.size()) + filling));
  }
  CHECK(memory_of(shop.agent_id("hq")) < memory + 16'000'000);
  CHECK(size_of(shop.files("hq")) < disk + filling.size());
  shop.write("hq", "afterwards");
  shop.must("north", {"run"});
  CHECK(shop.agrees("north"));
  CHECK(shop.stop("hq").err.empty());
}

TEST_CASE("listening needs --follow and a free port", "[carriers]") {
  const ZeroMqShop shop;
  const Shop other;
  const auto taken = fmt::format("zmq://{}:{}", server_host, shop.listening_port);
  check_failure(other.attempt("hq", {"run", "--listen", taken}), 2, "--follow");
  check_failure(other.attempt("hq", {"run", "--follow", "--listen", taken}), 75, "cannot listen at " + taken);
}

}  // namespace packmule::test::shops
