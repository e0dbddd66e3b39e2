#pragma once

#include "transports/ftp/file_server.hpp"
#include "transports/transport.hpp"

namespace packmule::remote {

/// The layout of a folder, on an FTP, FTPS or SFTP server. The URL's folder is never created.
class FtpTransport final : public Transport {
 public:
  FtpTransport(const Url& url, SiteName site, const CarrierSettings& settings);

  void send(const SiteName& to, std::string_view name, Bytes message) override;
  std::vector<Parcel> list() override;
  std::optional<std::string> fetch(const Parcel& parcel, size_t limit) override;
  void discard(const Parcel& parcel) override;
  std::string put_aside(const Parcel& parcel) override;
  void flush() override;
  void check() override;

 private:
  /// The folders that hold a site's messages: its name, in any letter case.
  std::vector<std::string> boxes_of(const SiteName& site);
  void find_boxes();

  FileServer server_;
  SiteName site_;
  std::optional<std::vector<std::string>> boxes_;
};

}  // namespace packmule::remote
