// site.toml: the part of a site that people edit.
#pragma once

#include <filesystem>

#include "transports/carrier_settings.hpp"

namespace packmule {

struct SiteFile {
  std::string database;
  Duration busy_timeout{5};
  CarrierSettings carriers;
};

std::filesystem::path site_file_in(const std::filesystem::path& folder);
/// Throws if the folder is no site, or the file is wrong. Relative paths in it start at the folder.
SiteFile read_site_file(const std::filesystem::path& folder);
void write_site_file(const std::filesystem::path& folder, const std::string& database);

}  // namespace packmule
