#include "agent/homecoming.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "delivery/link.hpp"
#include "delivery/stream.hpp"
#include "links/keys.hpp"

namespace packmule {
namespace {

using Home = Shelf<ShelfName::home, std::vector<uint64_t>>;

std::vector<uint64_t> home_of(const std::filesystem::path& queue_folder) {
  struct statx file{};
  if (::statx(AT_FDCWD, (queue_folder / "queue").c_str(), 0, STATX_INO | STATX_BTIME, &file) != 0) return {};
  return {file.stx_ino, static_cast<uint64_t>(file.stx_btime.tv_sec), file.stx_btime.tv_nsec};
}

}  // namespace

void record_home(StoreWriter& store, const std::filesystem::path& queue_folder) {
  Home::put(store, home_of(queue_folder));
}

void notice_homecoming(Site& site) {
  if (Home::get(site.store().read()) == home_of(site.store().folder())) return;
  leap_keys(site.workplace());
  auto store = site.store().write();
  probe_all(store);
  record_home(store, site.store().folder());
  store.commit();
}

}  // namespace packmule
