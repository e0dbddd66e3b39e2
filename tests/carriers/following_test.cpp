// run --follow.
#include "tests/carriers/shops.hpp"

namespace packmule::test::shops {
namespace {

void start_both(Shop& shop) {
  shop.add("north");
  if (!shop.is_running("hq")) shop.start("hq");
  shop.start("north");
  shop.await_note("north", "first");
}

void write_both_ways(Shop& shop, const std::string& name) {
  shop.write("hq", name + " down");
  shop.write("north", name + " up");
  shop.await_note("north", name + " down");
  shop.await_note("hq", name + " up");
}

}  // namespace

TEMPLATE_TEST_CASE("following agents carry each commit and either may be killed", "[carriers]", FolderShop,
                   FtpsShop, SftpShop, ImapShop, Pop3Shop, ZeroMqShop) {
  TestType shop;
  start_both(shop);
  write_both_ways(shop, "at first");
  for (const std::string site : {"hq", "north"}) {
    shop.write(site, "last words of " + site, 200'000);
    CHECK(shop.stop(site, SIGKILL).code == 128 + SIGKILL);
    shop.write(site == "hq" ? "north" : "hq", "in the absence of " + site);
    shop.start(site);
  }
  write_both_ways(shop, "at last");
  CHECK(shop.agrees("north"));
  CHECK(shop.stop("north", SIGINT).code == 0);
  CHECK(shop.stop("hq").code == 0);
}

TEMPLATE_TEST_CASE("a following agent picks up new links and publications", "[carriers]", FolderShop, FtpShop,
                   ZeroMqShop) {
  TestType shop;
  start_both(shop);
  shop.database("hq")(
      "CREATE TABLE prices(name TEXT PRIMARY KEY NOT NULL); INSERT INTO prices VALUES ('tea')");
  shop.must("hq", {"publish", "prices", "--table", "prices"});
  shop.add("south", {"--subscribe", "prices"});
  shop.start("south");
  await_condition("south has the prices", [&] { return shop.has("south", "tea", "prices"); });
  shop.write("south", "from south");
  shop.await_note("north", "from south");
  for (const auto* site : {"north", "south", "hq"}) {
    const auto outcome = shop.stop(site);
    CHECK(outcome.code == 0);
    CHECK(outcome.out + outcome.err == "");
  }
}

TEST_CASE("following agents move to another carrier when their link does", "[carriers]") {
  ZeroMqShop shop;
  start_both(shop);
  shop.line().stall_after(0);
  for (const auto& [site, link] : {std::pair{"hq", "north"}, {"north", "hq"}})
    shop.must(site, {"link", link, "--via", "drop"});
  write_both_ways(shop, "by folder");
  CHECK(shop.agrees("north"));
}

TEST_CASE("every other command works beside following agents", "[carriers]") {
  ZeroMqShop shop;
  shop.add("north");
  shop.settle("north");
  shop.start("north");
  write_both_ways(shop, "before");
  const int calls = shop.line().connections();
  for (const auto& [site, link] : {std::pair{"hq", "north"}, {"north", "hq"}}) {
    for (const Words& words :
         {Words{"status"}, {"check"}, {"conflicts"}, {"link", link, "--keep", "1d"}, {"exchange", "drop"}})
      CHECK(shop.must(site, words).err.empty());
    check_failure(shop.attempt(site, {"run"}), 75, "another pass");
    check_failure(shop.attempt(site, {"run", "--follow"}), 75, "another pass");
  }
  write_both_ways(shop, "after");
  CHECK(shop.line().connections() == calls + 1);  // The check's own call did not cut off the agent's.
  CHECK(shop.agrees("north"));
}

TEMPLATE_TEST_CASE("a carrier that hangs delays neither another link nor SIGTERM", "[carriers]", FtpShop,
                   SftpShop, ImapShop, ZeroMqShop) {
  TestType shop;
  shop.timeout = "1h";
  shop.add("north");
  shop.settle("north");
  shop.must("north", {"publish", "onward", "--table", "notes"});
  shop.add_child("north", "van", "onward");
  const int calls = shop.line().all_connections();
  shop.line().stall_after(0);
  shop.start("north");
  shop.start("van");
  await_condition("north calls", [&] { return shop.line().all_connections() > calls; });
  shop.write("north", "meanwhile");
  shop.await_note("van", "meanwhile");
  const auto outcome = shop.stop("north");
  CHECK(outcome.code == 0);
  CHECK(outcome.err.empty());
}

TEST_CASE("following with --resend sends again at once and waits for no carrier", "[carriers]") {
  FtpShop shop;
  shop.timeout = "1h";
  shop.configure("hq");
  shop.add("north");
  shop.add_child("hq", "south", "notes", {"--via", "drop", "--every", "1h"});
  shop.must("hq", {"run"});
  std::filesystem::remove(shop.files().at(0));
  shop.line().stall_after(0);
  shop.start("hq", {"--resend"});
  shop.start("south");
  shop.await_note("south", "first");
  CHECK(shop.stop("hq").code == 0);
}

TEMPLATE_TEST_CASE("a following agent shows a stalled line and catches up when it heals", "[carriers]",
                   FtpShop, ZeroMqShop) {
  TestType shop;
  shop.timeout = "1s";
  start_both(shop);
  shop.line().stall_after(0);
  shop.write("north", "in the stall");
  await_condition("status shows it", [&] { return !shop.status("north", "hq")["error"].is_null(); });
  shop.line().heal();
  shop.await_note("hq", "in the stall");
  await_condition("status is clear", [&] { return shop.status("north", "hq")["error"].is_null(); });
  check_failure(shop.stop("north"), 0, "timed out");
}

}  // namespace packmule::test::shops
