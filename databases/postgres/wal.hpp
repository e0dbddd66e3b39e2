#pragma once

#include "databases/postgres/capture.hpp"
#include "databases/postgres/slot.hpp"

namespace packmule::postgres {

struct TableLayout {
  TableId table;
  Layout layout;

  static auto fields(auto& self) { return std::tie(self.table, self.layout); }
};

/// What a token stands for: all that its scan could see.
struct Position {
  Visible visible;
  std::vector<TableLayout> layouts;
  std::string publication;  ///< Tells it from one that was altered, or made again.
  bool is_restart = false;  ///< Nothing is known of what came before.

  static auto fields(auto& self) {
    return std::tie(self.visible, self.layouts, self.publication, self.is_restart);
  }
};

/// What was found between a position and a horizon.
struct Stretch {
  std::map<TableId, Gap> gaps;
  /// Partitions that are new, and how many rows the log accounts for in each.
  std::map<ObjectId, std::pair<TableId, int64_t>> new_leaves;
  LogPosition read_to = 0;  ///< The slot need not keep what committed before this.
};

/// The write-ahead log as the site's log, and the table packmule.tokens, which names places in it.
class Wal {
 public:
  Wal(Connection& main, Connection& side, Capture& capture) : main_(main), side_(side), capture_(capture) {}

  /// These two begin a log, and the first runs in the caller's transaction. The publication must be older
  /// than all that the slot will decode.
  void create_publication();
  void start(Token token, bool is_restart);
  /// As `Database::restart_log`.
  void restart(Token token);

  void create_tokens();
  /// In the caller's transaction.
  void add_token(Token token, const Position& position);
  /// Throws `OutOfStep` if there is no such token, or if the slot cannot give all that came after it.
  Position position_of(Token token);
  Bookmarks bookmarks();
  /// Of the captured tables, as they were last sighted.
  std::vector<TableLayout> layouts() const;
  /// What marks our notes.
  Token secret();

  /// Whether nothing that a scan could want has committed since the last, as is plain without reading the
  /// log.
  bool is_quiet(Token last_scan, const Horizon& now) const;
  /// The same, between any two moments.
  bool adds_nothing(const Visible& earlier, const Visible& now) const {
    return now.adds_only(earlier, quiet_);
  }
  /// Commits a transaction that leaves a scan nothing to send.
  void commit_quietly(Scope& scope, Connection& connection);
  /// Reads over a connection that has no transaction that writes.
  Stretch read(Connection& connection, const Position& from, const Horizon& to,
               const std::function<void(const LogEntry&)>& visit);

  /// A scan has dealt with all up to this horizon, under this token.
  void note_scanned(Token token, const Horizon& horizon, LogPosition read_to);
  /// As `Database::trim`. It `may_wait` for a second, where scans are many.
  void trim(Token token, bool may_wait);

 private:
  struct Scanned {
    Token token;
    Visible visible;
    LogPosition read_to = 0;
  };

  /// Why the log no longer holds all that came after a position, if it does not.
  std::optional<std::string_view> loss_since(const Position& position);
  std::string publication();
  /// Only what is on disk can be read, and only that is sure to outlast a crash.
  void flush(const Horizon& horizon);

  Connection& main_;
  Connection& side_;
  Capture& capture_;
  Token secret_;
  std::optional<Scanned> scanned_;
  std::vector<uint64_t> quiet_;  // Our own latest transactions.
  std::chrono::steady_clock::time_point last_trim_;
};

}  // namespace packmule::postgres
