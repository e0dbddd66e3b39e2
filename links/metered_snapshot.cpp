#include "links/metered_snapshot.hpp"

namespace packmule {
namespace {

class MeteredSnapshot final : public Snapshot {
 public:
  MeteredSnapshot(std::unique_ptr<Snapshot> inner, Database& database, Report& report)
      : inner_(std::move(inner)), database_(database), report_(report) {}

  void read_log(const std::function<void(const LogEntry&)>& visit) override {
    Headway headway{"reading the log", "change"};
    inner_->read_log([&](const LogEntry& entry) {
      visit(entry);
      if (++headway.count % 4096 == 0) report_.headway(headway);
    });
  }

  void read_table(const Table& table, const std::function<void(const Rows&)>& visit) override {
    Headway headway{"reading " + table.name, "row"};
    const uint64_t total = database_.count(table, "");
    inner_->read_table(table, [&](const Rows& rows) {
      visit(rows);
      headway.count += rows.size();
      report_.headway(headway.with_share(headway.count, total));
    });
  }

  std::optional<std::string> record(std::string_view name) override { return inner_->record(name); }
  int64_t key_counter(const Table& table, ColumnIndex column) override {
    return inner_->key_counter(table, column);
  }
  int64_t highest_key(const Table& table, ColumnIndex column) override {
    return inner_->highest_key(table, column);
  }
  void fetch(const Table& table, const Rows& keys, const Found& visit) override {
    inner_->fetch(table, keys, visit);
  }
  bool may_have_changes() override { return inner_->may_have_changes(); }
  bool passed_over_entries() override { return inner_->passed_over_entries(); }
  std::map<TableId, Gap> gaps() override { return inner_->gaps(); }
  void hold(TableId table) override { inner_->hold(table); }
  void commit(Token token, const Records& records) override { inner_->commit(token, records); }

 private:
  std::unique_ptr<Snapshot> inner_;
  Database& database_;
  Report& report_;
};

}  // namespace

std::unique_ptr<Snapshot> metered(std::unique_ptr<Snapshot> snapshot, Database& database, Report& report) {
  if (!report.is_watched()) return snapshot;
  return std::make_unique<MeteredSnapshot>(std::move(snapshot), database, report);
}

}  // namespace packmule
