// A shop is the site hq, which publishes a table of notes, and one carrier by which its children reach it.
#pragma once

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/catch.hpp"
#include "tests/support/file_servers.hpp"
#include "tests/support/mail_server.hpp"
#include "tests/support/office.hpp"

namespace packmule::test::shops {

class Shop : public Office {
 public:
  Shop() {
    environment = {"NETRC=" + path("netrc").string()};
    init("hq",
         "PRAGMA journal_mode = WAL; CREATE TABLE notes(name TEXT PRIMARY KEY NOT NULL, body);"
         "INSERT INTO notes VALUES ('first', 1)");
    must("hq", {"publish", "notes", "--table", "notes"});
  }
  virtual ~Shop() = default;

  /// Invites a child by this shop's carrier, and has it join.
  void add(const std::string& child, Words options = {}) {
    options.insert(options.end(), {"--via", via(child)});
    add_child("hq", child, "notes", options);
    configure(child);
  }

  /// Writes a site's site.toml, from `carriers` and `timeout` as they are now.
  void configure(const std::string& site) const {
    auto text =
        fmt::format("database = '{}'\n[carriers]\ntimeout = '{}'\n", path(site + ".db").string(), timeout);
    for (const auto& [key, file] : {std::pair{"ca_file", carriers.ca_file},
                                    {"known_hosts", carriers.known_hosts},
                                    {"ssh_key", carriers.ssh_key}}) {
      if (!file.empty()) text += fmt::format("{} = '{}'\n", key, file.string());
    }
    if (const auto mail = account(site)) {
      text += fmt::format("[mail]\naddress = '{}'\nsend = '{}'\nreceive = '{}'\n", mail->address, mail->send,
                          mail->receive);
    }
    save(path(site) / "site.toml", text);
  }

  /// A note of noise, which cannot be compressed.
  void write(const std::string& site, const std::string& name, size_t size = 10) const {
    database(site)(fmt::format("INSERT INTO notes VALUES ('{}', randomblob({}))", name, size));
  }

  bool has(const std::string& site, const std::string& name, const std::string& table = "notes") const {
    auto sql = database(site);
    return sql.number(fmt::format("SELECT count(*) FROM sqlite_schema WHERE name = '{}'", table)) == 1 &&
           sql.number(fmt::format("SELECT count(*) FROM {} WHERE name = '{}'", table, name)) == 1;
  }

  void await_note(const std::string& site, const std::string& name) const {
    await_condition(fmt::format("{} has the note {}", site, name), [&] { return has(site, name); });
  }

  /// Whether the child has hq's notes, byte for byte, and none came twice to end as a conflict.
  bool agrees(const std::string& child) const {
    auto sql = database("hq");
    sql(fmt::format("ATTACH '{}' AS child", path(child + ".db").string()));
    return has(child, "first") && status("hq", child)["conflicts"] == 0 &&
           sql.rows("SELECT * FROM main.notes EXCEPT SELECT * FROM child.notes").empty() &&
           sql.rows("SELECT * FROM child.notes EXCEPT SELECT * FROM main.notes").empty();
  }

  nlohmann::json status(const std::string& site, const std::string& link) const {
    const auto all = nlohmann::json::parse(attempt(site, {"status", "--json"}).out);
    for (const auto& each : all.at("links")) {
      if (each.at("name") == link) return each;
    }
    throw std::runtime_error("status shows no link " + link);
  }

  /// Passes at both ends, until each has confirmed all that the other has written.
  void settle(const std::string& child) {
    const auto round = [&] {
      if (!is_running("hq")) must("hq", {"run"});
      must(child, {"run"});
    };
    round();
    await_condition("all is confirmed", [&] {
      round();
      return status("hq", child)["unconfirmed"] == 0 && status(child, "hq")["unconfirmed"] == 0;
    });
  }

  /// Starts `run --follow`.
  void start(const std::string& site, Words words = {}) {
    words.insert(words.begin(), {"run", "--follow"});
    const bool listens = site == "hq" && listening_port != 0;
    if (listens)
      words.insert(words.end(), {"--listen", fmt::format("zmq://{}:{}", server_host, listening_port)});
    agents_.try_emplace(site, launch(site, words));
    if (listens) await_condition("hq listens", [&] { return is_listening(listening_port); });
  }

  Outcome stop(const std::string& site, int signal = SIGTERM) {
    auto agent = agents_.extract(site);
    agent.mapped().signal(signal);
    await_condition(site + " has stopped", [&] { return !agent.mapped().running(); });
    return agent.mapped().wait();
  }

  bool is_running(const std::string& site) const { return agents_.contains(site); }
  pid_t agent_id(const std::string& site) const { return agents_.at(site).id(); }

  virtual std::string via(const std::string& /*child*/) const { return "drop"; }
  virtual std::optional<MailSettings> account(const std::string& /*site*/) const { return std::nullopt; }

  CarrierSettings carriers;
  std::string timeout = "30s";
  int listening_port = 0;

 private:
  std::map<std::string, Process> agents_;
};

/// All that goes to the server passes through `line()`.
template <class Kind>
struct ServerShop : Shop {
  template <class... Options>
  explicit ServerShop(const Options&... options) : server(options...) {
    carriers = server.settings();
    save(path("netrc"), server.netrc_text());
  }

  Relay& line() { return server.relay(); }
  void stop_server() { server.stop(); }
  void start_server() { server.start(); }

  Kind server;
};

template <class Kind, auto... options>
struct FileShop : ServerShop<Kind> {
  FileShop() : ServerShop<Kind>(options...) { this->configure("hq"); }
  std::string via(const std::string&) const override { return this->server.url(relay_host); }
};

template <MailServer::Protocol receive>
struct MailShop : ServerShop<MailServer> {
  MailShop() : ServerShop(Words{"hq", "north"}) { configure("hq"); }

  /// All children share north's mailbox.
  std::string via(const std::string&) const override { return "mailto:" + MailServer::address("north"); }
  std::optional<MailSettings> account(const std::string& site) const override {
    return server.account(site == "hq" ? "hq" : "north", receive, relay_host);
  }
};

/// The server is hq's own agent.
struct ZeroMqShop : Shop {
  ZeroMqShop() {
    listening_port = relay.port();
    start("hq");
  }
  std::string via(const std::string&) const override {
    return fmt::format("zmq://{}:{}", relay_host, relay.port());
  }

  Relay& line() { return relay; }
  void stop_server() { stop("hq", SIGKILL); }
  void start_server() { start("hq"); }

  Relay relay{1};
};

using FolderShop = Shop;
using FtpShop = FileShop<FtpServer>;
using FtpsShop = FileShop<FtpServer, FtpServer::Tls::implicit>;
using SftpShop = FileShop<SftpServer>;
using ImapShop = MailShop<MailServer::imap>;
using Pop3Shop = MailShop<MailServer::pop3s>;

inline void check_failure(const Outcome& outcome, int code, const std::string& words) {
  INFO(outcome.err);
  CHECK(outcome.code == code);
  CHECK_THAT(outcome.err, says(words));
  CHECK_THAT(outcome.out + outcome.err, !says(Server::password));
}

}  // namespace packmule::test::shops
