#include "benchmarks/native.hpp"

#include <thread>

#include "model/text.hpp"

namespace packmule::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto between_polls = 5ms;
constexpr auto longest_drain = 10min;

/// A row in it follows the backlog.
constexpr const char* create_finish_line = "CREATE TABLE finish_line (id integer)";

/// A subscription that is disabled, so its slot holds all that is written from now on.
class Subscriber {
 public:
  Subscriber(const ServerDatabase& source, const ServerDatabase& restored, const std::string& name)
      : source_(source), name_(name), copy_(restored, name), superuser_(copy_.superuser_url()) {
    superuser_(create_finish_line);
    superuser_(
        fmt::format("CREATE SUBSCRIPTION {} CONNECTION '{}' PUBLICATION everything WITH (enabled = false, "
                    "copy_data = false)",
                    name_, source.superuser_url()));
  }
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;
  ~Subscriber() { superuser_("DROP SUBSCRIPTION " + name_); }

  double time_drain(const Servers& servers, const Words& tables, bool binary, bool syncs_each) {
    alter(fmt::format("SET (binary = {}, synchronous_commit = {})", binary, syncs_each ? "on" : "off"));
    servers.checkpoint();
    const double seconds = seconds_for([&] { drain(); });
    alter("DISABLE");
    require_equal(source_, copy_, tables);
    return seconds;
  }

 private:
  void alter(const std::string& how) { superuser_(fmt::format("ALTER SUBSCRIPTION {} {}", name_, how)); }

  void drain() {
    alter("ENABLE");
    const auto deadline = Stopwatch::now() + longest_drain;
    while (superuser_.rows("SELECT id FROM finish_line").empty()) {
      if (Stopwatch::now() > deadline)
        throw std::runtime_error("native replication never drains its backlog");
      std::this_thread::sleep_for(between_polls);
    }
    superuser_("DELETE FROM finish_line");  // This commit syncs all that came before it.
  }

  const ServerDatabase& source_;
  std::string name_;
  ServerDatabase copy_;
  Sql superuser_;
};

}  // namespace

NativeTimes time_native(const Servers& servers, const ServerDatabase& original,
                        const ServerDatabase& restored, const Backlog& backlog) {
  const ServerDatabase source(original, peer);
  source.connect()(fmt::format("{}; CREATE PUBLICATION everything FOR TABLE finish_line, {}",
                               create_finish_line, join(backlog.tables, ", ")));
  Subscriber in_text(source, restored, "in_text");
  Subscriber in_binary(source, restored, "in_binary");
  Subscriber in_step(source, restored, "in_step");
  backlog.write(source);
  source.connect()("INSERT INTO finish_line VALUES (1)");

  const double text = in_text.time_drain(servers, backlog.tables, false, false);
  const double binary = in_binary.time_drain(servers, backlog.tables, true, false);
  return {in_step.time_drain(servers, backlog.tables, binary < text, true), std::min(text, binary)};
}

}  // namespace packmule::bench
