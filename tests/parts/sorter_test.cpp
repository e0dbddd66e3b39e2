#include "store/sorter.hpp"

#include <algorithm>

#include "tests/catch.hpp"
#include "tests/simulator/dice.hpp"
#include "tests/support/scratch.hpp"

namespace packmule::test {
namespace {

using Records = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("records come out by key and then in order however often they spill") {
  const size_t budget = GENERATE(300U, 20'000U, 10'000'000U);
  const Scratch scratch;
  Dice dice(budget);
  Sorter sorter(scratch.path(), budget);
  Records added;
  for (int i = 0; i < 3000; ++i) {
    // Keys that differ only after their first 16 bytes, or only in length.
    const std::string key =
        std::string(dice.pick<size_t>({0, 15, 16, 30}), '\0') +
        std::string(static_cast<size_t>(dice.below(3)), dice.pick<char>({0, 'a', '\xff'}));
    added.emplace_back(key, std::to_string(i));
    sorter.add(key, added.back().second);
  }
  std::ranges::stable_sort(added, {}, &Records::value_type::first);

  Records seen;
  const auto collect = [&](Bytes key, Bytes value) { seen.emplace_back(key, value); };
  sorter.each(collect);
  CHECK((seen == added));

  seen.clear();
  const std::string wanted = added[1500].first;
  sorter.find(wanted, collect);
  sorter.find("no such key", collect);
  std::erase_if(added, [&](const auto& record) { return record.first != wanted; });
  CHECK((seen == added));
  CHECK(std::filesystem::is_empty(scratch.path()));
}

TEST_CASE("a spill that cannot be made names its cause") {
  const Scratch scratch;
  Sorter sorter(scratch / "gone", 10);
  sorter.add("first", "record");
  CHECK_THROWS_WITH(sorter.add("second", "record"), says("gone: No such file or directory"));
}

}  // namespace
}  // namespace packmule::test
