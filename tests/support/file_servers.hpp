#pragma once

#include "tests/support/server.hpp"

namespace packmule::test {

/// A server with one folder, which exists and is empty at first.
class FolderServer : public Server {
 public:
  /// The value for `--via`.
  std::string url(const std::string& host = server_host) const;
  /// Where that folder lies on the disk.
  std::filesystem::path folder() const { return home_ / "files" / "drop"; }
  /// Puts a file there behind the server's back, with the folders that it needs.
  void plant(const std::filesystem::path& name, std::string_view bytes) const;

 protected:
  FolderServer(int ports, std::string before_host, std::string path);

 private:
  std::string before_host_;
  std::string path_;
};

/// vsftpd.
class FtpServer : public FolderServer {
 public:
  enum class Tls {
    none,
    by_command,  ///< ftp://, and the server insists on AUTH TLS.
    implicit,    ///< ftps://
  };

  /// `options` are more lines for vsftpd.conf.
  explicit FtpServer(Tls tls = Tls::none, std::string_view options = {});
};

/// OpenSSH's sshd. It takes a key and no password.
class SftpServer : public FolderServer {
 public:
  SftpServer();
};

}  // namespace packmule::test
