// What every transport must do, and what every one with a server must do when the line or the server fails.
#include <future>

#include "tests/transports/zeromq_rig.hpp"

#define SERVER_RIGS FtpRig, FtpsRig, SftpRig, ImapRig, Pop3Rig
#define ALL_RIGS FolderRig, ZeroMqRig, SERVER_RIGS

namespace packmule::test::carriers {
namespace {

void post(Transport& sender, const SiteName& to, const Messages& messages) {
  int number = 0;
  for (const auto& message : messages) sender.send(to, fmt::format("hq-{}.mule", ++number), message);
  sender.flush();
}

/// Keeps megabytes of noise out of the report of a failure.
bool same(const Messages& got, const Messages& expected) { return got == expected; }

}  // namespace

TEMPLATE_TEST_CASE("messages reach their recipient alone, byte for byte", "[transport]", ALL_RIGS) {
  TestType rig;
  const auto parent = rig.open(hq);
  const auto child = rig.open(north);
  CHECK_NOTHROW(parent->check());
  CHECK(parent->list().empty());
  CHECK(child->list().empty());

  const Messages down{"MULE", "MULE\r\n.\r\n\n\r", message_of(57), message_of(parent->capacity(1'500'000))};
  post(*parent, north, down);
  post(*parent, south, {"MULE for south"});
  child->send(hq, "north-1.mule", "MULE for hq");
  child->flush();

  CHECK(same(collect(*child), down));
  CHECK(collect(*parent) == Messages{"MULE for hq"});
  CHECK(collect(*rig.open(south)) == Messages{"MULE for south"});
  CHECK(child->list().empty());

  parent->send(north, "hq-9.mule", "MULE first try");
  parent->send(north, "hq-9.mule", "MULE second try");
  parent->flush();
  CHECK(collect(*child).count("MULE second try") == 1);
}

TEMPLATE_TEST_CASE("a parcel waits until it is discarded or put aside", "[transport]", ALL_RIGS,
                   ZeroMqUpRig) {
  TestType rig;
  const auto message = message_of(100'000);
  post(*rig.open(hq), north, {message});
  auto child = rig.open(north);
  CHECK(child->fetch(child->list().at(0), roomy).has_value());
  child->flush();

  child = rig.open(north);
  const auto parcel = child->list().at(0);
  CHECK_THAT(parcel.label, !says(Server::password));
  CHECK(error_of([&] { child->fetch(parcel, message.size() - 1); }).remedy() == Remedy::put_aside);
  CHECK((child->fetch(parcel, message.size()) == message));
  child->discard(parcel);
  child->flush();
  CHECK_FALSE(child->fetch(parcel, roomy).has_value());
  CHECK_NOTHROW(child->discard(parcel));
  child->flush();

  post(*rig.open(hq), north, {"MULE damaged"});
  CHECK_FALSE(child->put_aside(child->list().at(0)).empty());
  child->flush();
  CHECK(rig.open(north)->list().empty());
}

TEMPLATE_TEST_CASE("a pass logs in once, and takes in little of what is too large", "[transport]",
                   SERVER_RIGS) {
  TestType rig;
  rig.host = relay_host;
  const Messages messages{"MULE 1", "MULE 2", "MULE 3"};
  post(*rig.open(hq), north, messages);
  CHECK(rig.logins() == 1);
  CHECK(collect(*rig.open(north)) == messages);
  CHECK(rig.logins() == 2);

  post(*rig.open(hq), north, {message_of(2'000'000)});
  const auto before = rig.server.relay().bytes_passed();
  const auto child = rig.open(north);
  CHECK(error_of([&] { child->fetch(child->list().at(0), 1000); }).remedy() == Remedy::put_aside);
  CHECK(rig.server.relay().bytes_passed() - before < 500'000);
}

TEMPLATE_TEST_CASE("a server that is down or a line that is cut loses nothing", "[transport]", SERVER_RIGS) {
  TestType rig;
  rig.host = relay_host;
  auto& line = rig.server.relay();
  const auto parent = rig.open(hq);
  const auto child = rig.open(north);
  const Messages messages{message_of(1'000'000)};

  line.cut_after(300'000);
  check_failure(Remedy::try_later, relay_host, [&] { post(*parent, north, messages); });
  line.heal();
  CHECK(collect(*child).empty());
  post(*parent, north, messages);

  line.cut_after(300'000);
  check_failure(Remedy::try_later, relay_host, [&] { collect(*child); });
  line.heal();

  rig.server.stop();
  rig.host = server_host;
  check_failure(Remedy::try_later, relay_host, [&] { post(*parent, north, messages); });
  check_failure(Remedy::try_later, server_host, [&] { rig.open(north)->list(); });
  check_failure(Remedy::try_later, server_host, [&] { rig.open(north)->check(); });
  rig.server.start();
  CHECK(same(collect(*child), messages));
}

TEMPLATE_TEST_CASE("a stalled line times out, or ends when asked to", "[transport]", SERVER_RIGS) {
  using namespace std::chrono_literals;
  TestType rig;
  const Messages messages{message_of(1'000'000)};
  post(*rig.open(hq), north, messages);
  rig.host = relay_host;
  auto& line = rig.server.relay();
  const auto began = std::chrono::steady_clock::now();

  std::atomic<bool> stop = false;
  rig.settings.stop = &stop;
  line.stall_after(300'000);
  auto stopper = std::async(std::launch::async, [&] {
    await_condition("the line stalls", [&] { return line.has_failed(); });
    stop = true;
  });
  check_failure(Remedy::try_later, "was stopped", [&] { post(*rig.open(hq), south, messages); });
  stopper.get();
  stop = false;

  line.heal();
  auto idle = rig.open(hq);
  post(*idle, south, {"MULE"});
  rig.settings.timeout = 1s;
  line.stall_after(300'000);
  check_failure(Remedy::try_later, "timed out", [&] { collect(*rig.open(north)); });
  check_failure(Remedy::try_later, relay_host, [&] { rig.open(north)->list(); });
  idle.reset();
  CHECK(std::chrono::steady_clock::now() - began < 25s);  // None waited for the usual half minute.
}

TEMPLATE_TEST_CASE("transports work side by side, a thread each", "[transport]", SERVER_RIGS) {
  TestType rig;
  const Messages messages{message_of(50'000, 1), message_of(50'000, 2)};
  std::vector<std::future<Messages>> rounds;
  for (const auto& site : {hq, north, south}) {
    rounds.push_back(std::async(std::launch::async, [&, site, transport = rig.open(site)] {
      post(*transport, site, messages);
      return collect(*transport);
    }));
  }
  for (auto& round : rounds) CHECK(same(round.get(), messages));
}

TEMPLATE_TEST_CASE("a wrong password or an unknown certificate is named", "[transport]", FtpsRig,
                   FtpAuthTlsRig, ImapRig, Pop3Rig) {
  TestType rig;
  const auto both_ways = [&](const std::string& words) {
    check_failure(Remedy::person, words, [&] { rig.open(hq)->list(); });
    check_failure(Remedy::person, words, [&] { post(*rig.open(hq), north, {"MULE"}); });
  };
  rig.settings.ca_file.clear();
  both_ways("certificate of");
  rig.settings.ca_file = "/nowhere/ca.pem";
  both_ways("/nowhere/ca.pem");

  rig.settings = rig.server.settings();
  save(rig.settings.netrc,
       fmt::format("machine {0} login hq password not-{1}\n", server_host, Server::password));
  both_ways("the password is wrong");
  save(rig.settings.netrc, "");
  both_ways("netrc");
}

}  // namespace packmule::test::carriers
