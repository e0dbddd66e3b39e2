#include <sysexits.h>

#include <random>

#include "benchmarks/agents.hpp"
#include "benchmarks/curl.hpp"
#include "benchmarks/pair.hpp"
#include "benchmarks/report.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace fs = std::filesystem;
namespace {

using test::FtpServer;
using test::MailServer;

constexpr const char* carriers_method =
    R"(A backlog of {} of random bytes, up to a server on loopback and down again, beside one `curl` command for each
direction. Scan and apply are left out: the backlog is queued while the link has no carrier, and the child's
database is locked during its pass. The child then applies with no carrier, which shows that it had everything.

packmule's time includes sealing, opening, deleting from the server, and syncing to its queue. `curl` moves ready
message files, or the mails that packmule has encoded, and its downloads are synced once. Mail goes over TLS.
ZeroMQ needs no server, so it has one leg: the child's call to a listening parent. `curl` does not speak it, so its
figures there are for SFTP, which is encrypted too. Over FTP, with or without TLS, `curl` 7.88 often idles
for a second before a download. That flatters packmule, so judge those rows by the uploads alone.)";

constexpr const char* blobs_table = "blobs";
constexpr size_t blob_size = 100'000;

/// Our two legs, then curl's.
using Times = std::array<double, 4>;

void insert_noise(const fs::path& file, int64_t blobs) {
  Sql database = open_tuned(file);
  Statement insert(database, "INSERT INTO blobs VALUES (?, ?)");
  std::mt19937 random(static_cast<uint32_t>(blobs));
  std::string noise(blob_size, '\0');
  database("BEGIN");
  for (int64_t id = 1; id <= blobs; ++id) {
    for (char& byte : noise) byte = static_cast<char>(random());
    insert(id, Blob{noise});
  }
  database("COMMIT");
}

std::string toml_of(const CarrierSettings& settings) {
  std::string toml = "[carriers]\n";
  const auto add = [&](std::string_view key, const fs::path& file) {
    if (!file.empty()) toml += fmt::format("{} = '{}'\n", key, file.string());
  };
  add("ca_file", settings.ca_file);
  add("known_hosts", settings.known_hosts);
  add("ssh_key", settings.ssh_key);
  if (!settings.mail) return toml;
  const auto& [address, send, receive] = *settings.mail;
  return toml + fmt::format("[mail]\naddress = '{}'\nsend = '{}'\nreceive = '{}'\n", address, send, receive);
}

/// A parent with a backlog in its queue, which each race carries anew.
class Cargo {
 public:
  explicit Cargo(int64_t blobs) : pair_(create_empty(), blobs_table, "none") {
    pair_.settle();
    add_settings(child, "busy_timeout = '0'\n");
    insert_noise(pair_.file(parent), blobs);
    pair_.must(parent, {"run"});
    queued_.emplace(pair_);
    pair_.must(parent, {"exchange", scratch_.path()});
    messages_ = pair_.files(scratch_ / child);
  }

  Times race(const test::FolderServer& server) {
    queued_->restore();
    connect(parent, child, server.url(), server.settings());
    connect(child, parent, server.url(), server.settings());
    const double up = pair_.time_pass(parent).seconds;
    const Legs curl = curl_files(server, messages_);
    return {up, time_collecting(), curl.up, curl.down};
  }

  Times race_by_mail(MailServer::Protocol receive) {
    queued_->restore();
    const MailServer server({parent, child, peer});
    for (const auto& [site, other] : {std::pair(parent, child), std::pair(child, parent)}) {
      CarrierSettings settings = server.settings();
      settings.mail = server.account(site, receive);
      connect(site, other, "mailto:" + MailServer::address(other), settings);
    }
    const double up = pair_.time_pass(parent).seconds;
    const Legs curl = curl_mails(server, receive, child, peer);
    return {up, time_collecting(), curl.up, curl.down};
  }

  Times race_by_zeromq() {
    queued_->restore();
    const Legs curl = curl_files(test::SftpServer(), messages_);
    ListeningParent listener(pair_);
    const double call = time_collecting();
    listener.agent().stop();
    return {0, call, curl.up, curl.down};
  }

 private:
  fs::path create_empty() const {
    auto file = scratch_ / "empty.db";
    open_tuned(file)("CREATE TABLE blobs(id INTEGER PRIMARY KEY, bytes BLOB NOT NULL)");
    return file;
  }

  void add_settings(const fs::path& site, const std::string& toml) const {
    const auto file = pair_.path(site / "site.toml");
    test::save(file, test::contents(file) + toml);
  }

  void connect(const char* site, const char* other, const std::string& url, const CarrierSettings& settings) {
    pair_.environment = {"NETRC=" + settings.netrc.string()};
    add_settings(site, toml_of(settings));
    pair_.must(site, {"link", other, "--via", url});
  }

  double time_collecting() const {
    Sql lock = pair_.database(child);
    lock("BEGIN IMMEDIATE");
    const Pass collected = pair_.time_pass(child, EX_TEMPFAIL);
    lock("ROLLBACK");
    pair_.must(child, {"link", parent, "--via", "none"});
    pair_.must(child, {"run"});
    pair_.require_level(child);
    return collected.seconds;
  }

  test::Scratch scratch_;
  Pair pair_;
  std::optional<Checkpoint> queued_;
  Files messages_;
};

std::string show_legs(double up, double down) {
  return up == 0 ? show_seconds(down) : show_seconds(up) + " + " + show_seconds(down);
}

}  // namespace

void carriers_suite(const Effort& effort) {
  const int64_t blobs = effort.scaled(1000);
  start_table("Carriers", fmt::format(carriers_method, show_bytes(static_cast<double>(blobs) * blob_size)),
              {"Carrier", "packmule, up and down", "`curl`", "Time against `curl`", "Uploads alone"});
  Cargo backlog(blobs);
  const auto report = [&](const char* carrier, const std::function<Times()>& race) {
    const auto [up, down, curl_up, curl_down] = effort.medians(race);
    print_row({carrier, show_legs(up, down), show_legs(curl_up, curl_down),
               show_ratio((up + down) / (curl_up + curl_down)), up == 0 ? "" : show_ratio(up / curl_up)});
  };
  report("FTP", [&] { return backlog.race(FtpServer()); });
  report("FTP with TLS", [&] { return backlog.race(FtpServer(FtpServer::Tls::by_command)); });
  report("SFTP", [&] { return backlog.race(test::SftpServer()); });
  report("SMTP and IMAP", [&] { return backlog.race_by_mail(MailServer::imaps); });
  report("SMTP and POP3", [&] { return backlog.race_by_mail(MailServer::pop3s); });
  report("ZeroMQ", [&] { return backlog.race_by_zeromq(); });
}

}  // namespace packmule::bench
