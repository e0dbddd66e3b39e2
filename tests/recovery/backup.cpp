#include "tests/recovery/backup.hpp"

#include <fmt/format.h>

#include "tests/support/postgres_server.hpp"

namespace packmule::test::recovery {
namespace {
namespace fs = std::filesystem;

std::string database_name(const Office& office, const std::string& site) {
  return fs::path(office.address(site)).filename();
}

}  // namespace

Backup::Backup(const Office& office, std::string site) : office_(office), site_(std::move(site)) {
  fs::copy(office.path(site_), shelf_ / "folder", fs::copy_options::recursive);
  if (office.engine(site_) == Engine::sqlite) {
    fs::copy(office.path(office.address(site_)), shelf_ / "database");
    return;
  }
  static int made = 0;
  template_ = fmt::format("backup_{}", ++made);
  PostgresServer::shared().copy_database(database_name(office, site_), template_);
}

Backup::~Backup() {
  if (!template_.empty()) PostgresServer::shared().drop_database(template_);
}

void Backup::put_database(const std::string& site) const {
  if (template_.empty()) return save(office_.path(office_.address(site)), contents(shelf_ / "database"));
  PostgresServer::shared().drop_database(database_name(office_, site));
  PostgresServer::shared().copy_database(template_, database_name(office_, site));
}

void Backup::put_folder(const std::string& site) const {
  fs::remove_all(office_.path(site));
  fs::copy(shelf_ / "folder", office_.path(site), fs::copy_options::recursive);
}

void Backup::restore(std::string_view part) const {
  if (part != "folder") put_database(site_);
  if (part != "database") put_folder(site_);
}

void Backup::clone_as(const std::string& twin) const {
  put_database(twin);
  put_folder(twin);
  auto settings = contents(office_.path(twin) / "site.toml");
  const auto old_name = database_name(office_, site_);
  settings.replace(settings.find(old_name), old_name.size(), database_name(office_, twin));
  save(office_.path(twin) / "site.toml", settings);
}

}  // namespace packmule::test::recovery
