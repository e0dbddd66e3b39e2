#include "transports/folder.hpp"

#include <mntent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

#include "model/text.hpp"
#include "transports/files.hpp"
#include "transports/layout.hpp"

namespace packmule {
namespace fs = std::filesystem;
namespace {

/// Past so many, two syncs of the whole file system are quicker than two for each box.
constexpr size_t few_boxes = 16;

/// The deepest mount point in a table of mounts that `folder` lies in.
std::string mount_point_of(const fs::path& folder, const char* table) {
  const auto close = [](FILE* file) { ::endmntent(file); };
  const std::unique_ptr<FILE, decltype(close)> file(::setmntent(table, "r"));
  std::string deepest = "/";
  std::array<char, 4096> line{};
  for (mntent entry{}; file && ::getmntent_r(file.get(), &entry, line.data(), line.size());) {
    const std::string point = (fs::path(entry.mnt_dir) / "").string();
    if ((folder / "").string().starts_with(point) && point.size() > deepest.size()) deepest = point;
  }
  return deepest;
}

/// A mount point is there even while its medium is not.
bool awaits_mounting(const fs::path& folder) {
  const auto planned = mount_point_of(folder, "/etc/fstab");
  return planned != "/" && planned.size() > mount_point_of(folder, "/proc/self/mounts").size();
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code failure;
  for (fs::directory_iterator at(folder, failure), end; !failure && at != end; at.increment(failure)) {
    entries.push_back(*at);
  }
  errno = failure.value();
  if (failure) throw system_failure("list " + folder.string());
  return entries;
}

void rename_file(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) throw system_failure("write " + to.string());
}

void remove_file(const fs::path& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw system_failure("remove " + path.string());
}

}  // namespace

FolderTransport::FolderTransport(fs::path folder, SiteName site)
    : folder_(std::move(folder)), site_(std::move(site)) {}

void FolderTransport::find_boxes() {
  std::error_code ignored;
  if (!fs::is_directory(folder_, ignored) || awaits_mounting(folder_)) {
    throw Error(Remedy::try_later, fmt::format("the folder {} is not there", folder_.string()),
                "Nothing is lost: messages wait in the queue. Mount or create it, then run again.");
  }
  const auto entries = entries_of(folder_);
  boxes_.emplace();
  for (const auto& entry : entries) {
    if (entry.is_directory(ignored)) boxes_->emplace(lower_case(entry.path().filename().string()), entry);
  }
}

std::vector<fs::path> FolderTransport::boxes_of(const SiteName& site) {
  if (!boxes_) find_boxes();
  std::vector<fs::path> boxes;
  for (auto [at, end] = boxes_->equal_range(lower_case(site.text())); at != end; ++at) {
    boxes.push_back(at->second);
  }
  return boxes;
}

std::vector<fs::path> FolderTransport::messages_for(const SiteName& site) {
  std::vector<fs::path> messages;
  for (const auto& box : boxes_of(site)) {
    for (const auto& entry : entries_of(box)) {
      std::error_code gone;
      if (is_message_name(entry.path().filename().string()) && entry.is_regular_file(gone)) {
        messages.push_back(entry);
      }
    }
  }
  std::ranges::sort(messages);
  return messages;
}

void FolderTransport::send(const SiteName& to, std::string_view name, Bytes message) {
  const auto boxes = boxes_of(to);
  const fs::path box = boxes.empty() ? folder_ / to.text() : boxes.front();
  if (boxes.empty()) {
    // Another user's agent may collect from it, so it is as open as the folder that holds it.
    struct stat outer{};
    if (::mkdir(box.c_str(), 0777) != 0 && errno != EEXIST) throw system_failure("create " + box.string());
    if (::stat(folder_.c_str(), &outer) == 0) ::chmod(box.c_str(), outer.st_mode & 02777);
    boxes_->emplace(lower_case(to.text()), box);
    unsynced_.insert(folder_);
  }
  const fs::path temporary = box / temporary_name(name);
  if (const auto earlier = unnamed_.extract(temporary)) {
    sync_file(temporary);
    rename_file(temporary, earlier.mapped());
  } else if (unsynced_.size() >= few_boxes) {
    write_unsynced(temporary, message, as_umask_allows);
    unnamed_[temporary] = box / name;
    return;
  }
  write_then_rename(temporary, box / name, message, as_umask_allows);
  unsynced_.insert(box);
}

std::vector<Parcel> FolderTransport::list() {
  find_boxes();
  std::vector<Parcel> parcels;
  for (const auto& path : messages_for(site_)) parcels.push_back({path, path});
  return parcels;
}

std::optional<std::string> FolderTransport::fetch(const Parcel& parcel, size_t limit) {
  return read_file(parcel.id, limit);
}

void FolderTransport::discard(const Parcel& parcel) { remove_file(parcel.id); }

std::string FolderTransport::put_aside(const Parcel& parcel) {
  auto aside = aside_name(parcel.id);
  if (::rename(parcel.id.c_str(), aside.c_str()) != 0 && errno != ENOENT) {
    throw system_failure("rename " + parcel.id);
  }
  return aside;
}

void FolderTransport::flush() {
  boxes_.reset();
  if (const auto unnamed = std::exchange(unnamed_, {}); !unnamed.empty()) {
    sync_file_system(folder_);
    for (const auto& [temporary, path] : unnamed) rename_file(temporary, path);
    sync_file_system(folder_);
  }
  for (const auto& folder : std::exchange(unsynced_, {})) sync_folder(folder);
}

void FolderTransport::check() {
  find_boxes();
  const auto trial = folder_ / (site_.text() + ".check");
  write_file(trial, "check", as_umask_allows);
  remove_file(trial);
  list();
}

size_t FolderTransport::withdraw(const SiteName& to, std::string_view sender) {
  size_t count = 0;
  for (const auto& path : messages_for(to)) {
    if (!same_name(sender_of(path.filename().string()), sender)) continue;
    remove_file(path);
    ++count;
  }
  return count;
}

}  // namespace packmule
