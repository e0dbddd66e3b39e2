// A rig is one carrier with the sites hq, north and south on it. `open(site)` gives a new transport, as a new
// process would make it.
#pragma once

#include <map>
#include <random>
#include <set>

#include "tests/catch.hpp"
#include "tests/support/file_servers.hpp"
#include "tests/support/mail_server.hpp"
#include "transports/carrier.hpp"

namespace packmule::test::carriers {

inline const SiteName hq{"hq"};
inline const SiteName north{"north"};
inline const SiteName south{"south"};
constexpr size_t roomy = size_t{16} << 20;

using Messages = std::multiset<std::string>;

/// Starts as a message does. The rest is noise, which no line or encoding can shrink.
inline std::string message_of(size_t size, unsigned seed = 1) {
  std::string message = "MULE";
  for (std::minstd_rand random(seed); message.size() < size;) message += static_cast<char>(random() >> 8);
  return message;
}

/// What a pass does.
inline Messages collect(Transport& transport) {
  Messages messages;
  for (const auto& parcel : transport.list()) {
    if (const auto message = transport.fetch(parcel, roomy)) {
      messages.insert(*message);
      transport.discard(parcel);
    }
  }
  transport.flush();
  return messages;
}

/// The Error that `action` must throw.
inline Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("it did not fail");
}

inline void check_failure(Remedy remedy, const std::string& words, const std::function<void()>& action) {
  const auto error = error_of(action);
  const auto text = fmt::format("{}\n{}", error.what(), error.advice());
  INFO(text);
  CHECK(error.remedy() == remedy);
  CHECK_THAT(text, says(words));
  CHECK_THAT(text, !says(Server::password));
  CHECK_FALSE(error.advice().empty());
}

struct MemoryInMap : CarrierMemory {
  std::string load(std::string_view key) override { return values[std::string(key)]; }
  void save(std::string_view key, Bytes value) override {
    values[std::string(key)] = value;
    ++saves;
  }

  std::map<std::string, std::string> values;
  int saves = 0;
};

struct FolderRig {
  std::unique_ptr<Transport> open(const SiteName& site) {
    return make_transport(CarrierUrl::parse(folder.path().string()), site, {}, memory);
  }

  Scratch folder;
  MemoryInMap memory;
};

template <class Kind, auto... options>
struct FileServerRig {
  std::unique_ptr<Transport> open(const SiteName& site) { return open(site, server.url(host)); }
  std::unique_ptr<Transport> open(const SiteName& site, const std::string& url) {
    return make_transport(CarrierUrl::parse(url), site, settings, memory);
  }
  int logins() { return server.relay().connections(); }

  Kind server{options...};
  CarrierSettings settings = server.settings();
  std::string host = server_host;
  MemoryInMap memory;
};

using FtpRig = FileServerRig<FtpServer>;
using FtpsRig = FileServerRig<FtpServer, FtpServer::Tls::implicit>;
using FtpAuthTlsRig = FileServerRig<FtpServer, FtpServer::Tls::by_command>;
using SftpRig = FileServerRig<SftpServer>;

template <MailServer::Protocol receive>
struct MailRig {
  explicit MailRig(std::string_view options = {}) : server({"hq", "north", "south"}, options) {}

  std::unique_ptr<Transport> open(const SiteName& site) { return open(site, site.text()); }
  std::unique_ptr<Transport> open(const SiteName& site, const std::string& mailbox) {
    settings.mail = server.account(mailbox, receive, host);
    return make_transport(links[0].url, site, settings, memories[site.text()], links);
  }
  int logins() { return server.relay().all_connections(); }
  static Correspondent at(const SiteName& site, const std::string& mailbox) {
    return {site, CarrierUrl::parse("mailto:" + MailServer::address(mailbox))};
  }

  MailServer server;
  CarrierSettings settings = server.settings();
  std::string host = server_host;
  std::vector<Correspondent> links{at(hq, "hq"), at(north, "north"), at(south, "south")};
  std::map<std::string, MemoryInMap> memories;
};

// Between them they start TLS in both ways.
using ImapRig = MailRig<MailServer::imap>;
using Pop3Rig = MailRig<MailServer::pop3s>;

}  // namespace packmule::test::carriers
