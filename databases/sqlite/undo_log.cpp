#include "databases/sqlite/undo_log.hpp"

#include "databases/sqlite/capture.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "databases/troubles.hpp"

namespace packmule::sqlite {
namespace {

constexpr int own_columns = 4;

bool has_table(Connection& connection, std::string_view name) {
  return connection.any("SELECT 1 FROM pragma_table_info(?, 'main')", name);
}

int64_t last_entry_of(Connection& connection, Token token) {
  if (!has_table(connection, "packmule_tokens")) throw out_of_step(connection.path());
  auto row = connection.query("SELECT last_entry FROM packmule_tokens WHERE token = ?", token.value);
  if (row.step()) return row.integer(0);
  throw out_of_step(connection.path());
}

void read_image(const Statement& entry, const Shape& shape, std::vector<Value>& image) {
  for (size_t i = 0; i < image.size(); ++i) {
    image[i] = entry.value(own_columns + static_cast<int>(i));
    // SQLite keeps a whole REAL as an integer, and the log's column does not know to turn it back.
    if (shape.columns[i].affinity == Affinity::real && image[i].type() == Type::integer) {
      image[i] = Value::real(static_cast<double>(image[i].as_integer()));
    }
  }
}

}  // namespace

std::string log_has(TableId table, Before before) {
  return fmt::format("entry.what IN ({}, {})", log_code(table, before), log_code(table, before, true));
}

std::string log_column(size_t index) { return fmt::format("c{}", index); }

std::string log_insert(size_t width) {
  return fmt::format("INSERT INTO packmule_log (what, {})", list(width, ", ", log_column));
}

bool has_log(Connection& connection) { return has_table(connection, "packmule_log"); }

void create_log(Connection& connection) {
  connection.execute("CREATE TABLE packmule_log (entry INTEGER PRIMARY KEY, what, link, base)");
  if (has_table(connection, "packmule_tokens"))
    connection.execute("UPDATE packmule_tokens SET last_entry = 0");
}

void widen_log(Connection& connection, size_t width) {
  const int64_t present =
      connection.integer("SELECT count(*) FROM pragma_table_info('packmule_log')") - own_columns;
  for (auto next = static_cast<size_t>(present); next < width; ++next) {
    connection.execute("ALTER TABLE packmule_log ADD COLUMN " + log_column(next));
  }
}

void rearrange_log(Connection& connection, const Table& from, const Table& to) {
  widen_log(connection, to.width());
  const auto assignments = list(to.width(), ", ", [&](size_t i) {
    const auto source = from.find(to.columns[i].id);
    return log_column(i) + " = " + (source ? log_column(*source) : "NULL");
  });
  connection.execute(fmt::format("UPDATE packmule_log SET {} WHERE what / 8 = ?", assignments), to.id.value);
}

void log_gap(Connection& connection, TableId table) {
  connection.execute("INSERT INTO packmule_log (what) VALUES (?)", gap_code(table));
}

UndoLog::UndoLog(Connection& connection, Capture& capture, Token after)
    : connection_(connection), capture_(capture), start_(last_entry_of(connection, after)) {}

int64_t UndoLog::end() const { return std::max(start_, last_entry(connection_)); }

std::set<TableId> UndoLog::read(const std::function<void(const LogEntry&)>& visit) {
  std::set<TableId> with_null_keys;
  std::vector<Value> image;
  const Shape* shape = nullptr;
  for (auto row = connection_.query("SELECT * FROM packmule_log WHERE entry > ? ORDER BY entry", start_);
       row.step();) {
    const auto what = static_cast<uint64_t>(row.integer(1));
    if (shape == nullptr || shape->table.id.value != what / 8) shape = capture_.find({what / 8});
    if (shape == nullptr) continue;  // It is no longer published.
    if (row.integer(1) == gap_code(shape->table.id)) {
      gaps_[shape->table.id] = Gap::unseen;
      continue;
    }
    LogEntry entry{.table = &shape->table, .before = static_cast<Before>(what % 8 / 2)};
    if (const auto link = static_cast<uint64_t>(row.integer(2)); link != 0) {
      entry.arrival = {{link}, {static_cast<uint64_t>(row.integer(3))}, what % 2 == 1};
    }
    image.resize(entry.before == Before::absent ? shape->table.key_width : shape->table.width());
    read_image(row, *shape, image);
    entry.row = image;
    if (const Row key = shape->table.key(image); std::ranges::contains(key, Value::null())) {
      with_null_keys.insert(shape->table.id);
    } else {
      visit(entry);
    }
  }
  return with_null_keys;
}

void UndoLog::append(const LogEntry& entry) {
  const size_t width = entry.row.size();
  auto found = appends_.find(width);
  if (found == appends_.end()) {
    const auto sql =
        fmt::format("INSERT INTO packmule_log (what, link, base, {}) VALUES (?, ?, ?, {})",
                    list(width, ", ", log_column), list(width, ", ", [](size_t) { return "?"; }));
    found = appends_.try_emplace(width, connection_, sql).first;
  }
  Statement& insert = found->second;
  insert.bind(1, to_value(log_code(entry.table->id, entry.before, entry.arrival.settle)));
  insert.bind(2, to_value(entry.arrival.link.value));
  insert.bind(3, to_value(entry.arrival.base.value));
  for (size_t i = 0; i < width; ++i) insert.bind(own_columns + static_cast<int>(i), entry.row[i]);
  insert.run();
}

int64_t last_entry(Connection& connection) {
  return connection.integer("SELECT max(entry) FROM packmule_log");
}

bool has_entry_after(Connection& connection, TableId table, int64_t entry) {
  return connection.any("SELECT 1 FROM packmule_log WHERE entry > ? AND what / 8 = ?", entry, table.value);
}

bool logs_writes_to(Connection& connection, TableId table) {
  return connection.any("SELECT 1 FROM packmule_log WHERE what IN (?, ?) AND link IS NULL",
                        log_code(table, Before::absent), log_code(table, Before::updated));
}

std::vector<Token> read_tokens(Connection& connection) {
  std::vector<Token> tokens;
  if (!has_table(connection, "packmule_tokens")) return tokens;
  for (auto row = connection.query("SELECT token FROM packmule_tokens ORDER BY last_entry"); row.step();)
    tokens.push_back({static_cast<uint64_t>(row.integer(0))});
  return tokens;
}

void require_token(Connection& connection, Token token) { last_entry_of(connection, token); }

void add_token(Connection& connection, Token token, int64_t last_entry) {
  connection.execute("INSERT INTO packmule_tokens VALUES (?, ?)", token.value, last_entry);
}

void empty_log(Connection& connection, Token token) {
  connection.execute("CREATE TABLE IF NOT EXISTS packmule_tokens (token INTEGER PRIMARY KEY, last_entry)");
  connection.execute("DELETE FROM packmule_tokens");
  connection.execute("DELETE FROM packmule_log");
  add_token(connection, token, 0);
}

void trim_log(Connection& connection, Token token) {
  if (!connection.any("SELECT 1 FROM packmule_tokens WHERE token <> ? OR last_entry > 0", token.value))
    return;
  // Overwriting the freed pages would double the cost, to hide what the queue still holds.
  const auto secure_delete = connection.integer("PRAGMA secure_delete");
  Scope scope(connection, Scope::write);
  if (secure_delete == 1) connection.execute("PRAGMA secure_delete = FAST");
  const int64_t scanned = last_entry_of(connection, token);
  if (last_entry(connection) <= scanned) {
    connection.execute("DELETE FROM packmule_log");  // Many times faster than by range.
  } else {
    connection.execute("DELETE FROM packmule_log WHERE entry <= ?", scanned);
  }
  if (secure_delete == 1) connection.execute("PRAGMA secure_delete = ON");
  connection.execute("DELETE FROM packmule_tokens");
  add_token(connection, token, 0);
  scope.commit();
}

}  // namespace packmule::sqlite
