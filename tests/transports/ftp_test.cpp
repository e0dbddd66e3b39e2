#include <cstdlib>

#include "tests/transports/rigs.hpp"

namespace packmule::test::carriers {
namespace fs = std::filesystem;
namespace {

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    names.insert(entry.path().lexically_relative(folder));
  return names;
}

}  // namespace

TEST_CASE("a carrier's URL is brought into one form", "[transport]") {
  const auto [typed, text, kind] = GENERATE(table<std::string, std::string, CarrierKind>({
      {"./drop/", fs::current_path() / "drop", CarrierKind::folder},
      {"a:b", fs::current_path() / "a:b", CarrierKind::folder},
      {"/media/a?b/../c", "/media/a?b/../c", CarrierKind::folder},
      {"FILE:///media/my%20stick/a:b@c", "/media/my stick/a:b@c", CarrierKind::folder},
      {"FTP://me@example.org:2121/drop?tls=off", "ftp://me@example.org:2121/drop?tls=off", CarrierKind::ftp},
      {"ftps://example.org", "ftps://example.org/", CarrierKind::ftp},
      {"sftp://me%40home@example.org/~/drop", "sftp://me%40home@example.org/~/drop", CarrierKind::ftp},
      {"MailTo:North+1@example.org", "mailto:North+1@example.org", CarrierKind::mail},
      {"ZMQ://[::1]:7440/", "zmq://[::1]:7440", CarrierKind::zeromq},
  }));
  const auto url = CarrierUrl::parse(typed);
  CHECK(url.text() == text);
  CHECK(url.kind() == kind);
  CHECK(CarrierUrl::parse(url.text()) == url);
  CHECK(from_bytes<CarrierUrl>(to_bytes(url)) == url);
}

TEST_CASE("a ZeroMQ URL gives its host and its port", "[transport]") {
  const auto url = CarrierUrl::parse("zmq://hq.example.org:7440");
  CHECK(url.host() == "hq.example.org");
  CHECK(url.port() == 7440);
}

TEST_CASE("a URL that names no carrier is refused, and no password is repeated", "[transport]") {
  const auto refusal = GENERATE(table<std::string, std::string>({
      {"", "empty"},
      {"ftp://me:s3cret-word@example.org/", "holds a password"},
      {"sftp://me:12/s3cret-word@example.org/", "holds a password"},
      {"http://me:s3cret-word@example.org/", "not a carrier"},
      {"ftp://example.org/a\r\nDELE b", "control character"},
      {"ftp://example.org/a%0d%0aDELE%20b", "cannot be read"},
      {"drop\n", "control character"},
      {"ftp:///drop", "no host"},
      {"ftp://example.org:99999/", "cannot be read"},
      {"ftp://example.org/?password=s3cret-word", "only ?tls=off"},
      {"ftps://example.org/?tls=off", "always encrypted"},
      {"file://elsewhere/drop", "cannot be read"},
      {"mailto:north", "one plain address"},
      {"mailto:a@example.org,b@example.org", "one plain address"},
      {"zmq://example.org", "a port"},
  }));
  check_failure(Remedy::command_line, std::get<1>(refusal), [&] { CarrierUrl::parse(std::get<0>(refusal)); });
}

TEMPLATE_TEST_CASE("a file server has the layout of a folder", "[transport]", FtpAuthTlsRig, SftpRig) {
  TestType rig;
  rig.server.plant("NORTH/HQ-1.MULE", "MULE 1");
  rig.server.plant("north/hq-2 (copy) 100%;type=a.mule", "MULE 2");
  rig.server.plant("NORTH/hq.part", "left by a pass that was killed");
  const auto parent = rig.open(hq);
  parent->check();
  parent->send(south, "hq-4.mule", "MULE 4");
  CHECK(collect(*rig.open(north)) == Messages{"MULE 1", "MULE 2"});

  const auto child = rig.open(south);
  for (int round = 0; round < 2; ++round) {
    parent->send(SiteName("South"), "hq-4.mule", "MULE 4");
    CHECK_THAT(child->put_aside(child->list().at(0)), says("/drop/south/hq-4.mule.aside"));
  }
  CHECK(names_in(rig.server.folder()) ==
        std::set<std::string>{"NORTH", "NORTH/hq.part", "north", "south", "south/hq-4.mule.aside"});

  const auto astray = rig.open(hq, rig.server.url() + "/missing");
  check_failure(Remedy::try_later, "is not there", [&] { astray->send(north, "hq-1.mule", "MULE"); });
  CHECK_FALSE(fs::exists(rig.server.folder() / "missing"));

  rig.server.plant("a \"b\" 100%/north/hq-1.mule", "MULE 5");
  CHECK(collect(*rig.open(north, rig.server.url() + "/a%20%22b%22%20100%25/")) == Messages{"MULE 5"});
}

TEMPLATE_TEST_CASE("odd names at a file server never become commands", "[transport]", FtpRig, SftpRig) {
  TestType rig;
  for (const char* name : {"keep", "a\r\nDELE keep\r\n.mule", "b\nc.mule", "keep\" \"d.mule", "*.mule",
                           "e\\.mule", "._hq-1.mule", "folder.mule/inner"}) {
    rig.server.plant(fs::path("north") / name, "MULE odd");
  }
  const auto before = names_in(rig.server.folder());
  rig.open(hq)->send(north, "hq-1.mule", "MULE plain");
  CHECK(collect(*rig.open(north)) == Messages{"MULE plain"});
  CHECK(names_in(rig.server.folder()) == before);
}

TEMPLATE_TEST_CASE("what a file server forbids needs a person", "[transport]", FtpRig, SftpRig) {
  TestType rig;
  const auto box = rig.server.folder() / "north";
  rig.server.plant("north/hq-1.mule", "MULE");
  const auto transport = rig.open(north);
  const auto parcel = transport->list().at(0);
  fs::permissions(box / "hq-1.mule", fs::perms::none);
  fs::permissions(box, fs::perms::owner_read | fs::perms::owner_exec);
  check_failure(Remedy::person, "hq-1.mule", [&] { transport->fetch(parcel, roomy); });
  check_failure(Remedy::person, "hq-1.mule", [&] { transport->discard(parcel); });
  check_failure(Remedy::person, "account", [&] { transport->send(north, "hq-2.mule", "MULE"); });
  fs::permissions(box, fs::perms::owner_all);
}

TEST_CASE("a password leaves loopback in the clear only with ?tls=off", "[transport]") {
  FtpRig rig;
  const auto url = rig.server.url("0.0.0.0");  // It leads to our own server, but is no loopback address.
  save(rig.settings.netrc, fmt::format("machine 0.0.0.0 login anonymous password {}\n", Server::password));
  check_failure(Remedy::person, "offers no TLS", [&] { rig.open(hq, url)->check(); });
  CHECK_NOTHROW(rig.open(hq, url + "?tls=off")->check());
}

TEST_CASE("a proxy in the environment is not used", "[transport]") {
  FtpRig rig;
  ::setenv("ftp_proxy", fmt::format("http://{}:{}", relay_host, rig.server.relay().port()).c_str(), 1);
  CHECK_NOTHROW(rig.open(hq)->check());
  ::unsetenv("ftp_proxy");
  CHECK(rig.logins() == 0);
}

TEST_CASE("ftps:// also serves a server that wants AUTH TLS, and uploads keep their ends", "[transport]") {
  FtpAuthTlsRig rig;
  const auto url = "ftps" + rig.server.url().substr(3);
  const auto parent = rig.open(hq, url);
  const auto message = message_of(300'000);
  for (int number = 0; number < 20; ++number) {
    const auto name = fmt::format("hq-{}.mule", number);
    parent->send(north, name, message);
    REQUIRE((contents(rig.server.folder() / "north" / name) == message));
  }
  rig.settings.ca_file.clear();
  check_failure(Remedy::person, "certificate of", [&] { rig.open(hq, url)->list(); });
}

TEST_CASE("an SSH server that is unknown, or does not know us, is named", "[transport]") {
  SftpRig rig;
  const SftpServer other;
  rig.settings.ssh_key = other.settings().ssh_key;
  check_failure(Remedy::person, "neither key nor password", [&] { rig.open(hq)->list(); });

  rig.settings = rig.server.settings();
  const auto others_key = contents(other.settings().ssh_key.string() + ".pub");
  save(rig.settings.known_hosts,
       fmt::format("[{}]:{} {}", server_host, rig.server.relay().port(), others_key));
  check_failure(Remedy::person, "host key", [&] { rig.open(hq)->list(); });
  fs::remove(rig.settings.known_hosts);
  check_failure(Remedy::person, "ssh-keyscan", [&] { rig.open(hq)->list(); });
}

}  // namespace packmule::test::carriers
