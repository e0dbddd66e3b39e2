#include "benchmarks/curl.hpp"

#include "benchmarks/measure.hpp"
#include "benchmarks/pair.hpp"

namespace packmule::bench {
namespace fs = std::filesystem;
namespace {

struct Journey {
  fs::path file;
  std::string upload_url;
  std::string download_url;
};

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

/// With the same trust and the same TLS version as packmule.
test::Launch curl_for(const CarrierSettings& settings, const test::Scratch& home) {
  test::Launch curl{.words = {"curl", "--disable", "--silent", "--show-error", "--noproxy", "*",
                              "--netrc-file", settings.netrc},
                    .environment = {"CURL_HOME=" + home.path().string()}};
  if (!settings.ca_file.empty()) append(curl.words, {"--ssl-reqd", "--cacert", settings.ca_file});
  if (!settings.ssh_key.empty()) {
    fs::create_directory(home / ".ssh");
    fs::copy_file(settings.known_hosts, home / ".ssh/known_hosts");
    append(curl.words, {"--key", settings.ssh_key});
  }
  return curl;
}

Legs travel(const test::Server& server, const Words& options, const std::vector<Journey>& journeys) {
  const test::Scratch home;
  test::Launch up = curl_for(server.settings(), home);
  append(up.words, options);
  test::Launch down = up;
  for (const auto& [file, upload_url, download_url] : journeys) {
    append(up.words, {"--upload-file", file, upload_url});
    append(down.words, {"--output", home / file.filename(), download_url});
  }
  const Legs legs = {seconds_for([&] { require_exit("curl", test::run(up)); }), seconds_for([&] {
                       require_exit("curl", test::run(down));
                       flush_disk();
                     })};
  for (const Journey& journey : journeys) {
    if (test::contents(journey.file) != test::contents(home / journey.file.filename()))
      throw std::runtime_error("curl brought back other bytes from " + journey.download_url);
  }
  return legs;
}

}  // namespace

Legs curl_files(const test::FolderServer& server, const Files& files) {
  std::vector<Journey> journeys;
  for (const auto& file : files) {
    const auto url = server.url() + "/" + file.filename().string();
    journeys.push_back({file, url, url});
  }
  return travel(server, {"--tls-max", "1.2"}, journeys);
}

Legs curl_mails(const test::MailServer& server, test::MailServer::Protocol receive, const std::string& owner,
                const std::string& spare) {
  const MailSettings account = server.account(spare, receive);
  const char* before_number = account.receive.starts_with("imap") ? ";UID=" : "/";
  const test::Scratch folder;
  std::vector<Journey> journeys;
  for (const auto& [mail, flags] : server.mails(owner)) {
    const auto number = std::to_string(journeys.size() + 1);
    test::save(folder / number, mail);
    journeys.push_back({folder / number, account.send, account.receive + before_number + number});
  }
  return travel(server, {"--mail-from", account.address, "--mail-rcpt", account.address}, journeys);
}

}  // namespace packmule::bench
