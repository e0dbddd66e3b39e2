#include "agent/cli/command.hpp"
#include "agent/lanes/route.hpp"
#include "agent/status.hpp"
#include "agent/work.hpp"
#include "delivery/callers.hpp"
#include "delivery/standing.hpp"
#include "delivery/stored_memory.hpp"
#include "model/text.hpp"
#include "publications/review.hpp"

namespace packmule::cli {
namespace {

/// Runs one test, which may fail by throwing or by reporting.
class Test final : public Report {
 public:
  static void run(Console& console, const std::string& subject, const std::function<void(Report&)>& step) {
    Test test;
    try {
      step(test);
    } catch (const Error& error) {
      test.failure(error);
    }
    console.print(fmt::format("{:8}{}", test.failures_.empty() ? "ok" : "FAILED", subject));
    for (const Error& error : test.failures_) console.failure(error);
  }

  void failure(const Error& error) override { failures_.push_back(error); }
  void warning(const Error& error) override { failure(error); }
  void progress(const std::string&) override {}

 private:
  std::vector<Error> failures_;
};

void check_capture(Site& site, Report& report) {
  const auto lock = site.lock_work();
  site.database().snapshot(last_scan(site.store()));
  for (const Error& trouble : table_troubles(site)) report.failure(trouble);
}

void check_publication(Site& site, Publication publication) {
  std::vector<std::string> faults;
  review(publication, site.database(), faults);
  if (!faults.empty())
    throw Error(Remedy::person, fmt::format("{} no longer fits the database", publication.name),
                join(faults, "\n"));
}

void check_carrier(Site& site, const Route& route) {
  StoredMemory memory(site.store());
  if (route.url.kind() != CarrierKind::zeromq)
    return make_transport(route.url, site.name(), site.carrier_settings(), memory, route.peers)->check();
  make_caller(route.url, dialling_for(site.link_named(route.peers[0].site.text()), false),
              site.carrier_settings())
      ->check();
}

void check_links(Site& site, Report& report) {
  const auto store = site.store().read();
  for (const Link& link : all_links(store)) {
    const Standing standing = standing_of(store, link, site.now());
    if (standing.state < LinkState::overdue) continue;
    report.failure({Remedy::person,
                    fmt::format("{} is {}{}{}", link.peer.text(), name_of(standing.state),
                                standing.trouble.empty() ? "" : ": ", standing.trouble),
                    standing.state == LinkState::held
                        ? "At the end that is held, `packmule run` says how to free it."
                        : "Check that the other end runs, and that the carrier reaches it."});
  }
}

void check_keys(Site& site, Report& report) {
  for (const TableKeys& keys : key_standings(site.workplace())) {
    if (keys.standing.time_left.value_or(Duration::max()) > std::chrono::days(90)) continue;
    report.failure({Remedy::person, show_headroom(keys),
                    "Keys go on to 2^62, so only programs that hold them as doubles mind. To slow them, pass "
                    "less often: packmule link NAME --every 10m"});
  }
}

void check_privacy(const Site& site) {
  namespace fs = std::filesystem;
  const auto folder = queue_folder_in(site.folder());
  if ((fs::status(folder).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none)
    return;
  throw Error(Remedy::person, "other users can reach this site's keys",
              "Keep them out with: chmod -R go= " + folder.string());
}

void check(const Invocation& call) {
  Site site = call.open_site();
  Console& console = call.console;
  Test::run(console, "the keys are private", [&](Report&) { check_privacy(site); });
  Test::run(console, "the database is set up, and can be written", [&](Report&) { site.database().check(); });
  Test::run(console, "changes are captured", [&](Report& report) { check_capture(site, report); });
  Test::run(console, "generated keys have headroom", [&](Report& report) { check_keys(site, report); });
  for (const Publication& publication : Publications::all(site.store().read())) {
    Test::run(console, "publication " + publication.name,
              [&](Report&) { check_publication(site, publication); });
  }
  for (const Route& route : routes_of(all_links(site.store().read()))) {
    const auto name = route.url.kind() == CarrierKind::mail ? "mail" : route.url.text();
    Test::run(console, "carrier " + name, [&](Report&) { check_carrier(site, route); });
  }
  Test::run(console, "no link is held or overdue", [&](Report& report) { check_links(site, report); });
}

}  // namespace

Command check_command() {
  return {
      "check", {}, "Test the database, capture and each carrier, and say how to mend what fails", {}, check};
}

}  // namespace packmule::cli
