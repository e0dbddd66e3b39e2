#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "agent/site.hpp"

namespace packmule {

/// The database's part of a pass: scan, apply, scan. Each carrier's thread asks for it when it has collected,
/// and they take turns.
class Work {
 public:
  explicit Work(Site& site) : site_(site) {}

  /// Returns once a round that began after this call has ended. Reports what fails, and throws nothing of it.
  void run();
  /// Whether another program has committed since this was last asked.
  bool has_new_commits();

  /// For an agent that keeps running. `on_news` is called after a round that left something to send.
  void keep_going(std::function<void()> on_news);

 private:
  bool round();
  bool apply_all(const Workplace& place, const std::vector<Link>& links, bool retry_held);
  void do_chores(const std::vector<Link>& links);

  Site& site_;
  std::mutex mutex_;
  std::atomic<uint64_t> rounds_begun_ = 0;
  std::function<void()> on_news_;
  Duration rest_{0};  // Between the rounds that also retry held links and tidy up.
  std::optional<Time> last_chores_;
};

/// What the application has done to its tables that keeps some of its data from travelling.
std::vector<Error> table_troubles(Site& site);

}  // namespace packmule
