// What is peculiar to mail: size limits, shared mailboxes, gateways, and a stick beside it.
#include "tests/carriers/shops.hpp"

namespace packmule::test::shops {
namespace {

using Mails = std::multimap<std::string, std::string>;

std::string multipart(const std::string& headers, const std::string& subtype, const Words& parts) {
  auto mail = fmt::format("{}\r\nMIME-Version: 1.0\r\nContent-Type: multipart/{}; boundary=cut\r\n", headers,
                          subtype);
  for (const auto& part : parts) mail += "\r\n--cut\r\n" + part;
  return mail + "\r\n--cut--\r\n";
}

/// Rewraps the attachment, renames and retypes it, changes the subject, and adds a footer.
std::string through_gateway(const std::string& mail) {
  const size_t start = mail.find("\r\n\r\nTVVM");
  auto code = mail.substr(start, mail.find("--", start) - start);
  std::erase_if(code, [](char c) { return c == '\r' || c == '\n'; });
  std::string part =
      "Content-Type: text/plain; name=ATT0001.txt\r\nContent-Transfer-Encoding: base64\r\n\r\n";
  for (size_t at = 0; at < code.size(); at += 50) part += code.substr(at, 50) + "\r\n";
  return multipart("From: hq@example.test\r\nSubject: [EXTERNAL]", "mixed",
                   {part, "\r\nScanned for viruses."});
}

}  // namespace

TEST_CASE("every mail stays within the size limit as it is encoded", "[carriers]") {
  const size_t limit = GENERATE(5'000U, 100'000U);
  ImapShop shop;
  shop.add("north", {"--max-message-size", fmt::format("{}kB", limit / 1000)});
  shop.settle("north");
  for (const auto& [writer, reader] : {std::pair{"hq", "north"}, {"north", "hq"}}) {
    shop.write(writer, writer, 3 * limit);
    shop.must(writer, {"run"});
    const auto mails = shop.server.mails(reader);
    CHECK(mails.size() > 4);
    for (const auto& [mail, flags] : mails) CHECK(mail.size() <= limit);
  }
  shop.settle("north");
  CHECK(shop.agrees("north"));
}

TEST_CASE("a size limit too small for mail is refused", "[carriers]") {
  const Shop shop;
  const std::string mailto = "mailto:north@example.test";
  const auto refused = [&](const Words& words) {
    check_failure(shop.attempt("hq", words), 2, "too small for mail");
  };
  refused({"invite", "north", "--subscribe", "notes", "--ticket", "t", "--via", mailto, "--max-message-size",
           "4kB"});
  shop.add_child("hq", "north", "notes", {"--max-message-size", "4kB"});
  refused({"link", "north", "--via", mailto});
  shop.must("hq", {"link", "north", "--via", mailto, "--max-message-size", "5kB"});
  refused({"link", "north", "--max-message-size", "4kB"});
}

TEMPLATE_TEST_CASE("two sites and a person share one mailbox", "[carriers]", ImapShop, Pop3Shop) {
  TestType shop;
  const Mails letters{{"From: ann@example.test\r\n\r\nUnread.\r\n", ""},
                      {"From: bob@example.test\r\n\r\nRead and flagged.\r\n", "FS"}};
  for (const auto& [letter, flags] : letters) shop.server.plant("north", letter, flags);
  shop.add("north");
  shop.add("south");
  shop.must("hq", {"run"});
  CHECK(shop.must("north", {"run"}).err.empty());
  CHECK(shop.server.mails("north").size() == letters.size() + 1);
  CHECK(shop.must("south", {"run"}).err.empty());

  shop.write("north", "from north");
  shop.write("south", "from south");
  shop.rounds({"north", "south", "hq"}, 3);
  CHECK(shop.agrees("north"));
  CHECK(shop.agrees("south"));
  CHECK(shop.server.mails("north") == letters);
}

TEST_CASE("a first load of 3000 mails is collected by one pass", "[carriers]") {
  ImapShop shop;
  shop.write("hq", "large", 4'000'000);
  shop.add("north", {"--max-message-size", "5kB"});
  shop.must("hq", {"run"});
  CHECK(shop.server.mails("north").size() >= 3000);
  shop.must("north", {"run"});
  CHECK(shop.agrees("north"));
  CHECK(shop.server.mails("north").empty());
}

TEMPLATE_TEST_CASE("a mail that a gateway rewrote is applied and bounces and automatic replies are left",
                   "[carriers]", ImapShop, Pop3Shop) {
  TestType shop;
  shop.add("north");
  shop.must("hq", {"run"});
  const auto sent = shop.server.take_only_mail("north");
  const auto enclosed = "Content-Type: message/rfc822\r\n\r\n" + sent;
  shop.server.plant("hq",
                    multipart("From: MAILER-DAEMON@example.test", "report", {"\r\nDelayed.", enclosed}));
  shop.server.plant("hq", multipart("From: north@example.test\r\nAuto-Submitted: auto-replied", "mixed",
                                    {"\r\nAway until Monday.", enclosed}));
  const auto answers = shop.server.mails("hq");
  shop.server.plant("north", through_gateway(sent));

  CHECK(shop.must("north", {"run"}).err.empty());
  CHECK(shop.agrees("north"));
  CHECK(shop.must("hq", {"run"}).err.empty());
  CHECK(shop.status("hq", "north")["unconfirmed"] == 0);
  CHECK((shop.server.mails("hq") == answers));
}

TEST_CASE("a link loads by stick and then goes by mail or by both at once", "[carriers]") {
  ImapShop shop;
  const Words by_stick = {"exchange", "drop"};
  shop.write("hq", "large", 500'000);
  shop.add("north");
  for (const auto* site : {"hq", "north"}) shop.must(site, by_stick);
  CHECK(shop.agrees("north"));
  shop.write("hq", "by mail");
  shop.settle("north");
  CHECK(shop.agrees("north"));
  CHECK(shop.line().bytes_passed() < 500'000);

  shop.database("north")(
      "CREATE TABLE arrivals(name); CREATE TRIGGER note AFTER INSERT ON notes "
      "BEGIN INSERT INTO arrivals VALUES (new.name); END");
  shop.write("hq", "by both");
  shop.must("hq", {"run"});
  shop.write("hq", "by stick");
  for (const auto* site : {"hq", "north"}) shop.must(site, by_stick);
  shop.settle("north");
  CHECK(shop.agrees("north"));
  CHECK(shop.database("north").rows("SELECT * FROM arrivals ORDER BY 1") == Lines{"'by both'", "'by stick'"});
}

}  // namespace packmule::test::shops
