#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "transports/transport.hpp"

namespace packmule {

/// A shared folder or a stick. The folder itself is never created: if it is missing, its medium is.
class FolderTransport final : public Transport {
 public:
  FolderTransport(std::filesystem::path folder, SiteName site);

  void send(const SiteName& to, std::string_view name, Bytes message) override;
  std::vector<Parcel> list() override;
  std::optional<std::string> fetch(const Parcel& parcel, size_t limit) override;
  void discard(const Parcel& parcel) override;
  std::string put_aside(const Parcel& parcel) override;
  void flush() override;
  void check() override;

  /// Takes back the messages that `sender` left for a site and that still lie there. Returns how many.
  size_t withdraw(const SiteName& to, std::string_view sender);

 private:
  /// The folders that hold a site's messages: its name, in any letter case.
  std::vector<std::filesystem::path> boxes_of(const SiteName& site);
  std::vector<std::filesystem::path> messages_for(const SiteName& site);
  void find_boxes();

  std::filesystem::path folder_;
  SiteName site_;
  std::optional<std::multimap<std::string, std::filesystem::path>> boxes_;  // By name in lower case.
  std::set<std::filesystem::path> unsynced_;
  std::map<std::filesystem::path, std::filesystem::path> unnamed_;  // Temporary files, and their names to be.
};

}  // namespace packmule
