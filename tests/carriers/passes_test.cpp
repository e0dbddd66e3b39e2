// Single passes over each remote carrier, and what they do when it fails.
#include "messages/armour.hpp"
#include "tests/carriers/shops.hpp"

#define REMOTE_SHOPS FtpShop, FtpsShop, SftpShop, ImapShop, Pop3Shop, ZeroMqShop

namespace packmule::test::shops {

TEMPLATE_TEST_CASE("changes flow both ways and outlast a server that is down or a line that is cut",
                   "[carriers]", REMOTE_SHOPS) {
  TestType shop;
  shop.add("north");
  shop.settle("north");
  shop.write("hq", "down");
  shop.write("north", "up");
  shop.settle("north");
  CHECK(shop.agrees("north"));
  CHECK_THAT(shop.must("north", {"check"}).out, says("ok      carrier "));

  shop.stop_server();
  shop.write("hq", "down in the outage");
  shop.write("north", "up in the outage");
  check_failure(shop.attempt("north", {"run"}), 75, relay_host);
  CHECK_THAT(shop.status("north", "hq")["error"].dump(), says(relay_host));
  const auto check = shop.attempt("north", {"check"});
  check_failure(check, 75, relay_host);
  CHECK_THAT(check.out, says("FAILED  carrier "));
  shop.start_server();
  shop.must("north", {"run"});
  if (!shop.is_running("hq")) shop.must("hq", {"run"});
  CHECK(shop.has("hq", "up in the outage"));
  CHECK(shop.status("north", "hq")["error"].is_null());

  for (const std::string writer : {"hq", "north"}) {
    shop.write(writer, "large from " + writer, 600'000);
    if (!shop.is_running("hq")) shop.must("hq", {"run"});
    shop.line().cut_after(300'000);
    check_failure(shop.attempt("north", {"run"}), 75, relay_host);
    shop.line().heal();
    shop.settle("north");
    CHECK(shop.agrees("north"));
  }
  CHECK(shop.database("north").number("SELECT count(*) FROM notes") == 7);
}

TEMPLATE_TEST_CASE("a pass names a wrong password or an unknown certificate and shows no password",
                   "[carriers]", FtpsShop, ImapShop, Pop3Shop) {
  TestType shop;
  shop.must("hq",
            {"invite", "north", "--subscribe", "notes", "--ticket", "ticket", "--via", shop.via("north")});
  CHECK_THAT(remove_armour(contents(shop.path("ticket"))), !says(Server::password));
  const auto fails_for = [&](const std::string& cause) {
    check_failure(shop.attempt("hq", {"run"}), 1, cause);
    CHECK_THAT(shop.status("hq", "north").dump(), says(cause) && !says(Server::password));
  };

  auto netrc = shop.server.netrc_text();
  for (size_t at = 0; (at = netrc.find("password ", at)) != std::string::npos; ++at)
    netrc.insert(at + 9, "not-");
  save(shop.path("netrc"), netrc);
  fails_for("the password is wrong");

  save(shop.path("netrc"), shop.server.netrc_text());
  shop.carriers.ca_file.clear();
  shop.configure("hq");
  fails_for("certificate of");
  check_failure(shop.attempt("hq", {"check"}), 1, "certificate of");

  shop.carriers = shop.server.settings();
  shop.configure("hq");
  CHECK(shop.must("hq", {"run"}).err.empty());
  for (const auto& file : shop.files("hq")) CHECK(contents(file).find(Server::password) == std::string::npos);
}

TEST_CASE("a pass names an unknown SSH host", "[carriers]") {
  SftpShop shop;
  shop.carriers.known_hosts = shop.path("no hosts");
  save(shop.carriers.known_hosts, "");
  shop.add("north");
  check_failure(shop.attempt("north", {"run"}), 1, "host key");
}

TEST_CASE("a carrier's address that holds a password is refused without repeating it", "[carriers]") {
  Shop shop;
  shop.add("north");
  const auto url = fmt::format("ftp://hq:{}@{}/drop", Server::password, server_host);
  check_failure(shop.attempt("hq", {"link", "north", "--via", url}), 2, "password");
}

TEMPLATE_TEST_CASE("a pass over a stalled line times out", "[carriers]", FtpShop, SftpShop, ImapShop,
                   ZeroMqShop) {
  TestType shop;
  shop.timeout = "1s";
  shop.add("north");
  shop.line().stall_after(0);
  check_failure(shop.attempt("north", {"run"}), 75, "timed out");
}

TEST_CASE("a stalled carrier delays no other link of a pass", "[carriers]") {
  FtpShop shop;
  shop.timeout = "1h";
  shop.configure("hq");
  shop.add("north");
  shop.add_child("hq", "south", "notes");
  shop.line().stall_after(0);
  Process pass(shop.launch("hq", {"run"}));
  await_condition("south has its first load", [&] {
    shop.must("south", {"run"});
    return shop.has("south", "first");
  });
  CHECK(pass.running());
  shop.line().cut_after(0);
  check_failure(pass.wait(), 75, relay_host);
}

TEST_CASE("a link sends no more often than --every allows", "[carriers]") {
  FtpShop shop;
  shop.add("north", {"--every", "1h"});
  shop.rounds({"hq", "north"}, 1);
  CHECK(shop.has("north", "first"));
  shop.write("hq", "early");
  shop.rounds({"hq", "north"}, 2);
  CHECK_FALSE(shop.has("north", "early"));

  shop.must("hq", {"link", "north", "--every", "1s"});
  shop.start("hq");
  await_condition("the time has come", [&] {
    shop.must("north", {"run"});
    return shop.has("north", "early");
  });
}

TEST_CASE("a link is overdue once --expect has passed without a receipt", "[carriers]") {
  Shop shop;
  shop.add("north");
  shop.settle("north");
  shop.write("hq", "waiting");
  shop.must("hq", {"run"});
  CHECK(shop.status("hq", "north")["state"] == "ok");
  shop.must("hq", {"link", "north", "--expect", "1s"});
  await_condition("north is overdue", [&] { return shop.status("hq", "north")["state"] == "overdue"; });
  CHECK(shop.attempt("hq", {"status"}).code == 1);
  shop.settle("north");
  CHECK(shop.status("hq", "north")["state"] == "ok");
}

}  // namespace packmule::test::shops
