#include "tests/transports/rigs.hpp"
#include "transports/mail/ledger.hpp"
#include "transports/mail/mime.hpp"

namespace packmule::test::carriers {
namespace {

using remote::attached_message;
using remote::Ledger;
using Mails = std::multimap<std::string, std::string>;

std::string letter(const std::string& text) {
  return "From: ann@example.test\r\nSubject: hello\r\n\r\n" + text + "\r\n";
}

std::string long_letter(size_t lines) {
  std::string text;
  while (lines-- > 0) text += std::string(98, '.') + "\r\n";
  return letter(text);
}

std::string multipart(const std::string& headers, const std::string& subtype,
                      const std::vector<std::string>& parts) {
  auto mail = fmt::format("{}\r\nMIME-Version: 1.0\r\nContent-Type: multipart/{}; boundary=cut\r\n", headers,
                          subtype);
  for (const auto& part : parts) mail += "\r\n--cut\r\n" + part;
  return mail + "\r\n--cut--\r\n";
}

std::string enclosed(const std::string& mail) { return "Content-Type: message/rfc822\r\n\r\n" + mail; }

std::string bare_attachment(const std::string& from, const std::string& text) {
  return fmt::format("From: {}\r\nContent-Type: application/octet-stream\r\n\r\n{}", from, text);
}

/// Rewraps the attachment, renames and retypes it, changes the subject, and adds a banner and a footer.
std::string through_gateway(const std::string& mail) {
  const size_t start = mail.find("TVVM");
  auto code = mail.substr(start, mail.find("--", start) - start);
  std::erase_if(code, [](char c) { return c == '\r' || c == '\n'; });
  std::string part =
      "Content-Type: text/plain; name=ATT0001.txt\r\nContent-Transfer-Encoding: BASE64\r\n\r\n";
  for (size_t at = 0; at < code.size(); at += 41) part += code.substr(at, 41) + " \n";
  return multipart(
             "From: hq@example.test\r\nSubject: [EXTERNAL] scanned", "mixed",
             {"Content-Type: image/png; name=logo.png\r\n\r\nlogo", part, "\r\nThink before you print."}) +
         "Scanned for viruses.\r\n";
}

}  // namespace

TEMPLATE_TEST_CASE("a message survives a mail gateway, and what comes back is left alone", "[transport]",
                   ImapRig, Pop3Rig) {
  TestType rig;
  const auto message = message_of(20'000);
  rig.open(hq)->send(north, "hq-1.mule", message);
  const auto sent = rig.server.take_only_mail("north");
  CHECK_THAT(sent, says("filename=\"hq-1.mule\""));

  rig.server.plant("north", through_gateway(sent));
  rig.server.plant("north",
                   multipart("From: gateway@example.test", "mixed", {"\r\nFrom outside.", enclosed(sent)}));
  CHECK((collect(*rig.open(north)) == Messages{message, message}));

  const std::string file = "Content-Type: application/octet-stream\r\n\r\n" + std::string("MULE returned");
  for (const auto& answer : {
           multipart("From: relay@example.test", "report", {"\r\nNo such user.", enclosed(sent)}),
           multipart("From: postmaster@example.test", "mixed", {"\r\nIt came back.", enclosed(sent)}),
           multipart("From: Mail System <MAILER-DAEMON@example.test>", "mixed", {file}),
           multipart("From: north@example.test\r\nAuto-Submitted: auto-replied", "mixed",
                     {"\r\nAway.", file}),
           letter("This is a copy of your mail:\r\n\r\n" + sent),
       }) {
    rig.server.plant("hq", answer);
  }
  const auto before = rig.server.mails("hq");
  CHECK(collect(*rig.open(hq)).empty());
  CHECK((rig.server.mails("hq") == before));
}

TEMPLATE_TEST_CASE("a person's mail stays as it is, and is downloaded once", "[transport]", ImapRig,
                   Pop3Rig) {
  TestType rig;
  rig.host = relay_host;
  const Mails theirs{{letter("MULES for sale"), ""},   {letter("read"), "S"},   {letter("urgent"), "F"},
                     {letter("second thoughts"), "T"}, {long_letter(2000), ""}, {"\r\n\xff{5}\r\n", ""}};
  for (const auto& [mail, flags] : theirs) rig.server.plant("north", mail, flags);
  rig.open(hq)->send(north, "hq-1.mule", "MULE");
  CHECK(collect(*rig.open(north)) == Messages{"MULE"});
  CHECK((rig.server.mails("north") == theirs));
  CHECK(rig.memories["north"].saves == 1);

  const auto before = rig.server.relay().bytes_passed();
  CHECK(collect(*rig.open(north)).empty());
  CHECK(rig.server.relay().bytes_passed() - before < 20'000);
  CHECK(rig.memories["north"].saves == 1);
}

TEMPLATE_TEST_CASE("a large letter is passed over, and forgotten once it is gone", "[transport]", ImapRig,
                   Pop3Rig) {
  TestType rig;
  rig.server.plant("north", long_letter(20'000));
  const auto transport = rig.open(north);
  CHECK_FALSE(transport->fetch(transport->list().at(0), 1000).has_value());
  CHECK(transport->list().empty());
  transport->flush();
  const auto remembered = rig.memories["north"].values.begin()->second.size();
  rig.server.take_only_mail("north");
  collect(*transport);
  CHECK(rig.memories["north"].values.begin()->second.size() < remembered);
}

TEMPLATE_TEST_CASE("two sites share a mailbox", "[transport]", ImapRig, Pop3Rig) {
  TestType rig;
  rig.links = {rig.at(north, "north"), rig.at(south, "north")};
  rig.open(hq)->send(south, "hq-1.mule", "MULE for south");
  const auto before = rig.server.mails("north");
  const auto transport = rig.open(north);
  const auto parcel = transport->list().at(0);
  CHECK(transport->fetch(parcel, roomy) == "MULE for south");
  transport->leave(parcel);
  transport->flush();
  CHECK(collect(*rig.open(north)).empty());
  CHECK(rig.server.mails("north") == before);
  CHECK(collect(*rig.open(south, "north")) == Messages{"MULE for south"});
  CHECK(rig.server.mails("north").empty());
}

TEMPLATE_TEST_CASE("3,000 mails are collected whole", "[transport]", ImapRig, Pop3Rig) {
  TestType rig;
  Messages messages;
  for (int number = 0; number < 3000; ++number) {
    const auto& message = *messages.insert(fmt::format("MULE {}\r\n.\r\n", number));
    rig.server.plant("north", bare_attachment("hq@example.test", message));
  }
  CHECK((collect(*rig.open(north)) == messages));
  CHECK(rig.server.mails("north").empty());
}

TEMPLATE_TEST_CASE("a line that is always cut early still empties the mailbox", "[transport]", ImapRig,
                   Pop3Rig) {
  TestType rig;
  for (unsigned seed = 1; seed <= 4; ++seed)
    rig.open(hq)->send(north, "hq-1.mule", message_of(100'000, seed));
  rig.host = relay_host;
  for (int pass = 0; pass < 3; ++pass) {
    rig.server.relay().cut_after(200'000);
    CHECK(error_of([&] { collect(*rig.open(north)); }).remedy() == Remedy::try_later);
  }
  rig.server.relay().cut_after(200'000);
  CHECK((collect(*rig.open(north)) == Messages{message_of(100'000, 4)}));
  CHECK(rig.server.mails("north").empty());
}

TEST_CASE("without UIDPLUS, removal waits until it can take nobody else's mail", "[transport]") {
  ImapRig rig("imap_capability = IMAP4rev1\n");
  rig.server.plant("north", letter("second thoughts"), "T");
  rig.open(hq)->send(north, "hq-1.mule", "MULE 1");
  CHECK(collect(*rig.open(north)) == Messages{"MULE 1"});
  CHECK(collect(*rig.open(north)).empty());
  CHECK(rig.server.mails("north").count(letter("second thoughts")) == 1);

  rig.server.plant("south", letter("keep"));
  rig.open(hq)->send(south, "hq-1.mule", "MULE 2");
  CHECK(collect(*rig.open(south)) == Messages{"MULE 2"});
  CHECK(rig.server.mails("south") == Mails{{letter("keep"), ""}});
}

TEST_CASE("an id that has passed to another mail does not get it removed", "[transport]") {
  ImapRig rig;
  rig.server.plant("north", letter("keep"));
  const auto id = rig.open(north)->list().at(0).id;
  const auto mailbox = fmt::format("{} {}", rig.settings.mail->address, rig.settings.mail->receive);
  Ledger{.mailbox = mailbox, .spent = {{id, 12345}}}.save(rig.memories["north"]);
  const auto transport = rig.open(north);
  CHECK(transport->list().empty());
  CHECK(transport->list().size() == 1);
  CHECK(rig.server.mails("north") == Mails{{letter("keep"), ""}});
}

TEMPLATE_TEST_CASE("a mailbox that is in use is no wrong password", "[transport]", ImapRig, Pop3Rig) {
  TestType rig("mail_max_userip_connections = 1\n");
  const auto first = rig.open(north);
  first->list();
  check_failure(Remedy::try_later, "just now", [&] { rig.open(north)->list(); });
}

TEST_CASE("a message of full capacity makes a mail within the limit", "[transport]") {
  MailRig<MailServer::imaps> rig;
  const auto transport = rig.open(hq);
  CHECK(transport->capacity(100) == 0);
  for (const size_t limit : {4'000U, 100'000U, 1'000'003U}) {
    transport->send(north, std::string(250, 'n') + ".mule", message_of(transport->capacity(limit)));
    const size_t size = rig.server.take_only_mail("north").size();
    CHECK(size <= limit);
    CHECK(size > limit - 3000);
  }
}

TEST_CASE("a recipient that is refused does not hold up the others", "[transport]") {
  MailRig<MailServer::pop3> rig;
  rig.links = {rig.at(north, "north"), rig.at(south, "nobody"), rig.at(hq, "busy")};
  const auto transport = rig.open(hq);
  check_failure(Remedy::person, "550 no such mailbox", [&] { transport->send(south, "hq-1.mule", "MULE"); });
  check_failure(Remedy::try_later, "450 greylisted", [&] { transport->send(hq, "hq-1.mule", "MULE"); });
  check_failure(Remedy::person, "nobody@example.test", [&] { transport->check(); });
  transport->send(north, "hq-1.mule", "MULE");
  CHECK(collect(*rig.open(north)) == Messages{"MULE"});
}

TEST_CASE("mail settings that are missing or wrong are named", "[transport]") {
  const auto refused = [](const std::optional<MailSettings>& mail, const std::string& words) {
    MemoryInMap memory;
    check_failure(Remedy::person, words,
                  [&] { make_transport(CarrierUrl::parse("mailto:a@b"), hq, {mail}, memory); });
  };
  refused(std::nullopt, "no [mail] table");
  refused(MailSettings{"HQ <a@b>", "smtp://b", "imap://b"}, "address under [mail]");
  refused(MailSettings{"a@b", "imap://b", "imap://b"}, "send under [mail]");
  refused(MailSettings{"a@b", "smtp://b", "imap://a:s3cret-word@b"}, "holds a password");
}

TEST_CASE("a mail cut short anywhere gives at most the start of its message", "[transport]") {
  const std::string message = "MULE and more";
  const auto mail =
      multipart("From: a@b", "mixed",
                {"Content-Type: a/b\r\nContent-Transfer-Encoding: base64\r\n\r\nTVVMRSBhbmQgbW9yZQ=="});
  CHECK(attached_message(mail, "c@d") == message);
  for (size_t size = 0; size < mail.size(); ++size) {
    CHECK(message.starts_with(attached_message(mail.substr(0, size), "c@d").value_or("")));
  }
}

}  // namespace packmule::test::carriers
