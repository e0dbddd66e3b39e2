#include "tests/support/file_servers.hpp"

#include <sys/stat.h>

namespace packmule::test {
namespace fs = std::filesystem;
namespace {

constexpr int data_ports = 30;

constexpr const char* vsftpd_conf = R"(listen=YES
background=NO
listen_address={host}
listen_port={port}
pasv_min_port={first_data_port}
pasv_max_port={last_data_port}
run_as_launching_user=YES
seccomp_sandbox=NO
anonymous_enable=YES
secure_email_list_enable=YES
email_password_file={home}/passwords
delay_failed_login=0
anon_root={home}/files
anon_umask=022
anon_world_readable_only=NO
write_enable=YES
anon_upload_enable=YES
anon_mkdir_write_enable=YES
anon_other_write_enable=YES
ascii_upload_enable=YES
ascii_download_enable=YES
)";

constexpr const char* vsftpd_tls_conf = R"(ssl_enable=YES
implicit_ssl={implicit}
allow_anon_ssl=YES
force_anon_logins_ssl=YES
force_anon_data_ssl=YES
rsa_cert_file={home}/cert.pem
rsa_private_key_file={home}/key.pem
)";

constexpr const char* sshd_conf = R"(ListenAddress {host}:{port}
HostKey {home}/host_key
AuthorizedKeysFile {home}/user_key.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
DisableForwarding yes
Subsystem sftp internal-sftp
ForceCommand internal-sftp -d {home}/files
)";

/// sshd lets in only a user whom the system knows and has not locked, so nss_wrapper gives it one of its own.
std::vector<std::string> make_user(const fs::path& home) {
  give_to_unprivileged(home);
  struct stat owner{};
  if (::stat(home.c_str(), &owner) != 0) throw system_failure("read " + home.string());
  save(home / "passwd", fmt::format("mule:x:{}:{}::{}:/bin/sh\n", owner.st_uid, owner.st_gid, home.string()));
  save(home / "group", fmt::format("mule:x:{}:\n", owner.st_gid));
  return {"LD_PRELOAD=libnss_wrapper.so", "NSS_WRAPPER_PASSWD=" + (home / "passwd").string(),
          "NSS_WRAPPER_GROUP=" + (home / "group").string()};
}

}  // namespace

FolderServer::FolderServer(int ports, std::string before_host, std::string path)
    : Server(ports), before_host_(std::move(before_host)), path_(std::move(path)) {
  fs::create_directories(folder());
}

std::string FolderServer::url(const std::string& host) const {
  return fmt::format("{}{}:{}{}", before_host_, host, relay_.port(), path_);
}

void FolderServer::plant(const fs::path& name, std::string_view bytes) const {
  fs::create_directories((folder() / name).parent_path());
  save(folder() / name, bytes);
  give_to_unprivileged(folder());
}

FtpServer::FtpServer(Tls tls, std::string_view options)
    : FolderServer(1 + data_ports, tls == Tls::implicit ? "ftps://" : "ftp://", "/drop") {
  const auto home = fmt::arg("home", home_.path().native());
  auto conf = fmt::format(fmt::runtime(vsftpd_conf), home, fmt::arg("host", server_host),
                          fmt::arg("port", relay_.port()), fmt::arg("first_data_port", relay_.port(1)),
                          fmt::arg("last_data_port", relay_.port(data_ports)));
  if (tls != Tls::none) {
    make_certificate();
    conf += fmt::format(fmt::runtime(vsftpd_tls_conf), home,
                        fmt::arg("implicit", tls == Tls::implicit ? "YES" : "NO"));
  }
  save(home_ / "vsftpd.conf", conf.append(options));
  save(home_ / "passwords", fmt::format("{}\n", password));
  make_netrc({"anonymous"});
  add_program({"/usr/sbin/vsftpd", home_ / "vsftpd.conf"}, {relay_.port()});
  start();
}

SftpServer::SftpServer() : FolderServer(1, "sftp://mule@", "/~/drop") {
  for (const char* key : {"host_key", "user_key"}) {
    run_tool({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", home_ / key});
  }
  make_netrc({});
  settings_.ssh_key = home_ / "user_key";
  settings_.known_hosts = home_ / "known_hosts";
  save(settings_.known_hosts, fmt::format("[{1}]:{0} {3}[{2}]:{0} {3}", relay_.port(), server_host,
                                          relay_host, contents(home_ / "host_key.pub")));
  save(home_ / "sshd.conf", fmt::format(fmt::runtime(sshd_conf), fmt::arg("home", home_.path().native()),
                                        fmt::arg("host", server_host), fmt::arg("port", relay_.port())));
  add_program({"/usr/sbin/sshd", "-D", "-e", "-f", home_ / "sshd.conf"}, {relay_.port()},
              make_user(home_.path()));
  start();
}

}  // namespace packmule::test
