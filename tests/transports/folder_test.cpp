#include "transports/folder.hpp"

#include "tests/catch.hpp"
#include "tests/support/scratch.hpp"

namespace packmule::test {

TEST_CASE("a folder takes messages for many sites at once, and leaves no part of one", "[transport]") {
  const Scratch drop;
  FolderTransport sender(drop.path(), SiteName("hq"));
  const auto site = [](int number) { return SiteName(fmt::format("site{}", number)); };
  for (int number = 0; number < 40; ++number) {
    for (int message = 0; message <= number % 3; ++message)
      sender.send(site(number), fmt::format("hq-{}.mule", message),
                  fmt::format("{} for {}", message, number));
  }
  sender.flush();
  for (int number = 0; number < 40; ++number) {
    FolderTransport receiver(drop.path(), site(number));
    const auto parcels = receiver.list();
    REQUIRE(std::ssize(parcels) == number % 3 + 1);
    for (size_t i = 0; i < parcels.size(); ++i)
      CHECK(receiver.fetch(parcels[i], 100) == fmt::format("{} for {}", i, number));
    CHECK(std::ranges::distance(std::filesystem::directory_iterator(drop / site(number).text())) ==
          std::ssize(parcels));
  }
}

}  // namespace packmule::test
