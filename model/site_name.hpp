#pragma once

#include <string>
#include <string_view>
#include <tuple>

namespace packmule {

/// A name that is safe as a folder on any medium, in an FTP command and in a mail header. Case is kept, but
/// tells no two names apart.
class SiteName {
 public:
  SiteName() = default;
  /// Throws for a name that is not safe.
  explicit SiteName(std::string_view text);

  const std::string& text() const { return text_; }
  bool operator==(const SiteName& other) const;
  static auto fields(auto& self) { return std::tie(self.text_); }

 private:
  std::string text_;
};

}  // namespace packmule
