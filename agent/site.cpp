#include "agent/site.hpp"

#include "model/text.hpp"

namespace packmule {
namespace fs = std::filesystem;
namespace {

Error lost_queue(const fs::path& folder) {
  return {Remedy::person, fmt::format("the site's queue is missing from {}", folder.string()),
          "Nothing was changed. Put it back, or see docs/runbook.md, \"A lost site\"."};
}

fs::path existing_queue(const fs::path& folder) {
  std::error_code failure;
  if (!fs::exists(queue_folder_in(folder), failure) && !failure) throw lost_queue(folder);
  return queue_folder_in(folder);
}

Identity read_identity(const Store& store, const fs::path& folder) {
  const auto reader = store.read();
  const auto bytes = reader.get(store_key(ShelfName::site));
  if (!bytes) throw lost_queue(folder);
  if (const auto format = from_bytes<uint64_t>(*bytes); format != Identity().format) {
    throw Error(Remedy::person,
                fmt::format("{} has format {}, and this version knows {}", folder.string(), format,
                            Identity().format),
                "Nothing was changed. Install a newer packmule.");
  }
  return from_bytes<Identity>(*bytes);
}

}  // namespace

fs::path queue_folder_in(const fs::path& site_folder) { return site_folder / "packmule-queue"; }

Site::Site(const fs::path& folder, World world)
    : folder_(folder),
      world_(world),
      file_(read_site_file(folder)),
      store_(existing_queue(folder)),
      identity_(read_identity(store_, folder)),
      name_(identity_.owner.site) {
  require_installed();
}

void Site::require_installed() const {
  if (!read_identity(store_, folder_).uninstalled) return;
  throw Error(Remedy::person, fmt::format("the site {} has been uninstalled", name_.text()),
              "Delete its folder, or make a new site there with: packmule init, or: packmule join");
}

Database& Site::database() {
  if (database_) return *database_;
  auto opened = open_database(file_.database, {.busy_timeout = file_.busy_timeout});
  if (opened->owner() != identity_.owner) {
    throw Error(Remedy::person,
                fmt::format("{} is not the database of the site {}: it was replaced, or uninstalled",
                            file_.database, name_.text()),
                "Nothing was changed. Put the site's own back, or see docs/runbook.md, \"A lost site\".");
  }
  database_ = std::move(opened);
  return *database_;
}

FileLock Site::lock_work() const {
  FileLock lock(store_.folder() / "work.lock", file_.busy_timeout);
  if (!is_migrating()) return lock;
  throw Error(Remedy::try_later, fmt::format("{} is being migrated", name_.text()),
              "Nothing is lost. When that is over: packmule migrate --end");
}

Link Site::link_named(std::string_view name) const {
  if (auto link = find_link(store_.read(), name)) return *link;
  throw Error(Remedy::person, fmt::format("{} has no link named {}", name_.text(), name),
              "To list its links: packmule status");
}

}  // namespace packmule
