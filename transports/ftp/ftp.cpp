#include "transports/ftp/ftp.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/text.hpp"
#include "transports/layout.hpp"

namespace packmule::remote {
namespace {

std::pair<std::string, std::string> box_and_name(const Parcel& parcel) {
  const size_t slash = parcel.id.find('/');
  return {parcel.id.substr(0, slash), parcel.id.substr(slash + 1)};
}

}  // namespace

FtpTransport::FtpTransport(const Url& url, SiteName site, const CarrierSettings& settings)
    : server_(url, settings), site_(std::move(site)) {}

void FtpTransport::find_boxes() {
  boxes_ = server_.names_in("");
  if (boxes_) return;
  throw Error(
      Remedy::try_later, fmt::format("the folder {} is not there", server_.label("")),
      "Nothing is lost: messages wait in the queue. Create it or let this account in, then run again.");
}

std::vector<std::string> FtpTransport::boxes_of(const SiteName& site) {
  if (!boxes_) find_boxes();
  std::vector<std::string> boxes;
  std::ranges::copy_if(*boxes_, std::back_inserter(boxes),
                       [&](auto& box) { return same_name(box, site.text()); });
  return boxes;
}

void FtpTransport::send(const SiteName& to, std::string_view name, Bytes message) {
  const auto boxes = boxes_of(to);
  const auto box = boxes.empty() ? to.text() : boxes.front();
  if (boxes.empty()) {
    server_.make_box(box);
    boxes_->push_back(box);
  }
  server_.write_then_rename(box, temporary_name(name), std::string(name), message);
}

std::vector<Parcel> FtpTransport::list() {
  find_boxes();
  std::vector<Parcel> parcels;
  for (const auto& box : boxes_of(site_)) {
    const auto names = server_.names_in(box);
    if (!names) {
      throw Error(Remedy::person, fmt::format("cannot enter {}", server_.label(box)),
                  "Nothing is lost. Make it a folder that this account may use, then run again.");
    }
    for (const auto& name : *names) {
      if (is_message_name(name))
        parcels.push_back({fmt::format("{}/{}", box, name), server_.label(box, name)});
    }
  }
  std::ranges::sort(parcels, {}, &Parcel::id);
  return parcels;
}

std::optional<std::string> FtpTransport::fetch(const Parcel& parcel, size_t limit) {
  const auto [box, name] = box_and_name(parcel);
  return server_.read(box, name, limit);
}

void FtpTransport::discard(const Parcel& parcel) {
  const auto [box, name] = box_and_name(parcel);
  server_.remove(box, name);
}

std::string FtpTransport::put_aside(const Parcel& parcel) {
  const auto [box, name] = box_and_name(parcel);
  server_.rename(box, name, aside_name(name));
  return server_.label(box, aside_name(name));
}

// The connection stays, so that collecting and sending share it. libcurl drops it once it is stale.
void FtpTransport::flush() { boxes_.reset(); }

void FtpTransport::check() {
  list();
  const auto trial = site_.text() + ".check";
  const Bytes sample = "line ends\r\n and\n every bit \xff";
  server_.write_then_rename("", trial + ".part", trial, sample);
  const auto returned = server_.read("", trial, 2 * sample.size());
  server_.remove("", trial);
  if (returned == sample) return;
  throw Error(Remedy::person, fmt::format("{} does not give a file back as it was stored", server_.label("")),
              "Let this account read its own uploads, in binary mode, then check again.");
}

}  // namespace packmule::remote
