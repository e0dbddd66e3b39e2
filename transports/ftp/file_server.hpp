#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transports/curl/session.hpp"

namespace packmule::remote {

/// Files under the folder of an FTP, FTPS or SFTP URL. A `box` is a folder inside it, or empty for the folder
/// itself. Every name must be one that `names_in` could return.
class FileServer {
 public:
  FileServer(const Url& url, const CarrierSettings& settings);

  /// Nothing if there is no such folder. Names that could be read as anything but a name are left out.
  std::optional<std::vector<std::string>> names_in(const std::string& box);
  void make_box(const std::string& box);

  /// Nothing if there is no such file. Throws `put_aside` as soon as it proves larger than `limit`.
  std::optional<std::string> read(const std::string& box, const std::string& name, size_t limit);
  void write_then_rename(const std::string& box, const std::string& temporary, const std::string& name,
                         Bytes bytes);
  /// Replaces a file called `to`. Neither this nor `remove` minds a file that is gone.
  void rename(const std::string& box, const std::string& from, const std::string& to);
  void remove(const std::string& box, const std::string& name);

  std::string label(const std::string& box, const std::string& name = {}) const;

 private:
  using Commands = std::vector<std::string>;

  bool is_sftp() const { return session_.url().scheme() == "sftp"; }
  std::string path_of(const std::string& box, const std::string& name) const;
  std::string argument(const std::string& box, const std::string& name) const;
  Commands renaming(const std::string& box, const std::string& from, const std::string& to) const;
  std::string removal(const std::string& box, const std::string& name) const;

  void prepare(const std::string& box, const std::string& name = {});
  CURLcode download(std::string& bytes, size_t limit);
  CURLcode run(const std::string& box, const Commands& commands);
  CURLcode replace(const std::string& box, const std::string& from, const std::string& to);
  bool holds(const std::string& box, const std::string& name);
  void require_unless_gone(CURLcode code, const std::string& box, const std::string& name);

  Session session_;
  std::string folder_;  // Ends in a slash.
};

}  // namespace packmule::remote
