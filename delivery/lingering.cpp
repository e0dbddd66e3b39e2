#include "delivery/lingering.hpp"

#include "messages/sealing.hpp"
#include "store/shelf.hpp"

namespace packmule {
namespace {

constexpr Duration patience = std::chrono::hours(1);
constexpr Duration memory = std::chrono::days(7);

struct Lingerer {
  std::string parcel;
  std::string contents;
  Time since;

  static auto fields(auto& self) { return std::tie(self.parcel, self.contents, self.since); }
};

using Lingerers = Shelf<ShelfName::lingering_parcels, Lingerer>;

}  // namespace

void let_linger(const Post& post, Transport& transport, const Parcel& parcel, Bytes bytes,
                const std::string& why) {
  const Lingerer seen{checksum(parcel.id), checksum(bytes), post.clock.now()};
  const auto earlier = Lingerers::get(post.store.read(), seen.parcel);
  if (earlier && earlier->contents == seen.contents) {
    if (std::chrono::abs(seen.since - earlier->since) >= patience) put_aside(post, transport, parcel, why);
    return;
  }
  if (!earlier) {
    post.report.warning(
        {Remedy::put_aside, fmt::format("{}: {}", parcel.label, why),
         "It was left in place, and the next pass looks again. Whatever is missing will be sent again."});
  }
  auto store = post.store.write();
  Lingerers::put(store, seen, seen.parcel);
  store.commit();
}

void put_aside(const Post& post, Transport& transport, const Parcel& parcel, const std::string& why) {
  const auto place = transport.put_aside(parcel);
  post.report.warning(
      {Remedy::put_aside, fmt::format("{}: {}", parcel.label, why),
       fmt::format("It was put aside: {}\nAny site that is still linked will send again whatever is missing.",
                   place)});
}

void forget_lingerers(StoreWriter& store, Time now) {
  for (const Lingerer& lingerer : Lingerers::all(store)) {
    if (std::chrono::abs(now - lingerer.since) > memory) Lingerers::erase(store, lingerer.parcel);
  }
}

}  // namespace packmule
