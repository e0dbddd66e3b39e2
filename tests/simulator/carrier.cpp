#include "tests/simulator/carrier.hpp"

#include <algorithm>

namespace packmule::test {

bool Carrier::is_empty() const {
  return std::ranges::all_of(boxes_, [](const auto& box) { return box.second.empty(); });
}

void Carrier::send(const SiteName& to, std::string_view, Bytes message) {
  ++sent;
  if (tap) tap(to.text(), message);
  for (int copies = dice_.chance(faults.lose)     ? 0
                    : dice_.chance(faults.repeat) ? 2
                                                  : 1;
       copies > 0; --copies) {
    std::string bytes(message);
    if (dice_.chance(faults.damage)) {
      const auto place = static_cast<size_t>(dice_.below(bytes.size()));
      bytes[place] = static_cast<char>(bytes[place] ^ 1 << dice_.below(8));
      if (dice_.chance(0.5)) bytes.resize(place);
    }
    boxes_[to.text()][fmt::format("{:08}", ++stored_)] = {bytes, lag};
  }
}

std::vector<Parcel> Carrier::list() {
  std::vector<Parcel> parcels;
  for (auto& [id, waiting] : boxes_[site_]) {
    if (waiting.looks-- <= 0 && !dice_.chance(faults.delay)) parcels.push_back({id, id});
  }
  return parcels;
}

std::optional<std::string> Carrier::fetch(const Parcel& parcel, size_t) {
  return boxes_[site_].at(parcel.id).bytes;
}

std::string Carrier::put_aside(const Parcel& parcel) {
  discard(parcel);
  return "nowhere";
}

}  // namespace packmule::test
