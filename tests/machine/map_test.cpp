// The queue is mapped into each process that opens it, and some may have less address space than others.
#include "store/store.hpp"
#include "tests/machine/faults.hpp"

namespace packmule::test::machine {
namespace {

constexpr size_t megabyte = 1U << 20;
const Words outgrown = {"outgrown the address space", "Nothing is lost", "ulimit -v"};

TEST_CASE("a queue that fills its map says so and goes on in a larger one", "[machine]") {
  Books books;
  books.write("hq", 3 * megabyte);
  for (const char* site : {"hq", "north"}) {
    check_outcome(pass_with(address_space(4 * megabyte), books, site), 75, outgrown);
    check_outcome(run(launch_with(address_space(4 * megabyte), books, site, {"status"})), 0, {});
    check_outcome(pass_with(address_space(16 * megabyte), books, site), 0, {});
  }
  CHECK(books.has_all("north"));
  check_outcome(pass_with(address_space(2 * megabyte), books, "hq"), 75,
                outgrown);  // It cannot even be read.
  books.check_recovery();
}

TEST_CASE("an agent whose map another process outgrows ends, so that it can be started again", "[machine]") {
  Books books;
  Process agent(launch_with(address_space(4 * megabyte), books, "hq", {"run", "--follow"}));
  books.write("hq");
  REQUIRE(eventually([&] { return books.attempt("north", {"run"}).code == 0 && books.has_all("north"); }));
  {
    Store store(books.path("hq/packmule-queue"));
    auto change = store.write();
    change.put("ballast", std::string(3 * megabyte, 'x'));
    change.commit();
  }
  books.write("hq");
  REQUIRE(eventually([&] { return !agent.running(); }));
  check_outcome(agent.wait(), 75, outgrown);
  books.check_recovery();
}

#ifndef __SANITIZE_ADDRESS__  // It takes terabytes of address space for itself.
TEST_CASE("a site works under a limit on address space", "[machine]") {
  Books books;
  books.write("hq");
  for (const char* site : {"hq", "north"}) {
    Launch launch = books.launch(site, {"run"});
    launch.words.insert(launch.words.begin(), {"bash", "-c", R"(ulimit -v 1000000; exec "$@")", "bash"});
    check_outcome(run(launch), 0, {});
  }
  CHECK(books.has_all("north"));
}
#endif

}  // namespace
}  // namespace packmule::test::machine
