#include "tests/support/mail_server.hpp"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <array>

namespace packmule::test {
namespace fs = std::filesystem;
namespace {

constexpr std::array schemes{"smtp", "smtps", "imap", "imaps", "pop3", "pop3s"};

// Dovecot 2.4 reads none of these settings in the way that 2.3 writes them.
constexpr const char* dovecot_2_3 = R"(ssl_cert = <{home}/cert.pem
ssl_key = <{home}/key.pem
mail_location = maildir:{home}/mail/%n
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={home}/mail/%n
}}
)";

constexpr const char* dovecot_2_4 = R"(dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
ssl_server_cert_file = {home}/cert.pem
ssl_server_key_file = {home}/key.pem
auth_allow_cleartext = yes
mail_driver = maildir
mail_home = {home}/mail/%{{user}}
mail_path = {home}/mail/%{{user}}
mail_uid = {user}
mail_gid = {group}
passdb static {{
  password = {password}
}}
)";

constexpr const char* dovecot_conf = R"(protocols = imap pop3
listen = {host}
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/dovecot.log
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_mechanisms = plain login
auth_failure_delay = 0
login_trusted_networks = 127.0.0.0/8
mail_fsync = never
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
)";

constexpr const char* dovecot_service = R"(service {0}-login {{
  chroot =
  inet_listener {0} {{
    port = {1}
  }}
  inet_listener {0}s {{
    port = {2}
  }}
}}
)";

std::string dovecot_settings(const fs::path& home) {
  const passwd* user = ::geteuid() == 0 ? ::getpwnam("nobody") : ::getpwuid(::geteuid());
  const group* its_group = user != nullptr ? ::getgrgid(user->pw_gid) : nullptr;
  if (its_group == nullptr) throw std::runtime_error("Dovecot needs a user and a group with names");
  const bool is_old = run({{"/usr/sbin/dovecot", "--version"}}).out.starts_with("2.3");
  const auto settings = std::string(is_old ? dovecot_2_3 : dovecot_2_4) + dovecot_conf;
  return fmt::format(fmt::runtime(settings), fmt::arg("host", server_host), fmt::arg("home", home.native()),
                     fmt::arg("user", user->pw_name), fmt::arg("group", its_group->gr_name),
                     fmt::arg("password", Server::password));
}

}  // namespace

MailServer::MailServer(const std::vector<std::string>& users, std::string_view options)
    : Server(schemes.size()) {
  make_certificate();
  make_netrc(users);
  for (const auto& user : users) {
    for (const char* part : {"cur", "new", "tmp"}) fs::create_directories(maildir(user) / part);
  }
  const auto port = [&](Protocol protocol) { return relay_.port(protocol); };
  save(home_ / "dovecot.conf",
       dovecot_settings(home_.path()) + fmt::format(dovecot_service, "imap", port(imap), port(imaps)) +
           fmt::format(dovecot_service, "pop3", port(pop3), port(pop3s)).append(options));
  add_program({"/usr/sbin/dovecot", "-F", "-c", home_ / "dovecot.conf"},
              {port(imap), port(imaps), port(pop3), port(pop3s)});

  // A copy, because the server's user may have no way into the sources.
  fs::copy_file(PACKMULE_SOURCE "/tests/support/smtp_server.py", home_ / "smtp_server.py");
  add_program({"/usr/bin/python3", "-I", "smtp_server.py", server_host, std::to_string(port(smtp)),
               std::to_string(port(smtps)), password},
              {port(smtp), port(smtps)});
  start();
}

std::string MailServer::url(Protocol protocol, const std::string& user, const std::string& host) const {
  return fmt::format("{}://{}@{}:{}{}", schemes.at(protocol), user, host, relay_.port(protocol),
                     protocol == imap || protocol == imaps ? "/INBOX" : "");
}

MailSettings MailServer::account(const std::string& user, Protocol receive, const std::string& host) const {
  return {address(user), url(receive == imaps || receive == pop3s ? smtps : smtp, user, host),
          url(receive, user, host)};
}

void MailServer::plant(const std::string& user, std::string_view mail, const std::string& flags) {
  const auto name = fmt::format("{}.planted", 1'000'000'000 + planted_++);
  const auto draft = maildir(user) / "tmp" / name;
  save(draft, mail);
  give_to_unprivileged(draft.parent_path());
  fs::rename(draft,
             maildir(user) / (flags.empty() ? "new/" + name : fmt::format("cur/{}:2,{}", name, flags)));
}

std::vector<fs::path> MailServer::files_of(const std::string& user) const {
  std::vector<fs::path> files;
  for (const char* part : {"cur", "new"}) {
    for (const auto& entry : fs::directory_iterator(maildir(user) / part)) files.push_back(entry);
  }
  return files;
}

std::multimap<std::string, std::string> MailServer::mails(const std::string& user) const {
  std::multimap<std::string, std::string> mails;
  for (const auto& file : files_of(user)) {
    const auto name = file.filename().string();
    const size_t marker = name.find(":2,");
    mails.emplace(contents(file), marker == std::string::npos ? "" : name.substr(marker + 3));
  }
  return mails;
}

std::string MailServer::take_only_mail(const std::string& user) {
  const auto files = files_of(user);
  ensure(files.size() == 1, "the mailbox holds one mail");
  auto mail = contents(files[0]);
  fs::remove(files[0]);
  return mail;
}

}  // namespace packmule::test
