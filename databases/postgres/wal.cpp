#include "databases/postgres/wal.hpp"

#include <fmt/core.h>

#include "databases/postgres/decoding.hpp"
#include "databases/postgres/records.hpp"
#include "databases/troubles.hpp"

namespace packmule::postgres {

void Wal::create_publication() {
  // Version 18 refuses to update a row whose identity has a column that is not published.
  main_.query(fmt::format("CREATE PUBLICATION packmule{}", main_.server_version() >= 180'000
                                                               ? " WITH (publish_generated_columns = stored)"
                                                               : ""));
}

void Wal::start(Token token, bool is_restart) {
  create_slot(main_);
  Scope scope(main_, Scope::write);
  main_.query("DELETE FROM packmule.tokens");
  add_token(token, {read_horizon(main_).visible, layouts(), publication(), is_restart});
  scope.commit();
}

// From the first step to the last, either the slot is missing or no token matches the publication.
void Wal::restart(Token token) {
  scanned_.reset();
  drop_slot(main_);
  Scope scope(main_, Scope::write);
  main_.query("UPDATE packmule.tokens SET position = $1", {Parameter::binary(to_bytes(Position()))});
  main_.query("DROP PUBLICATION IF EXISTS packmule");
  create_publication();
  capture_.refresh();
  capture_.find_by_names();
  scope.commit();
  start(token, true);
}

void Wal::create_tokens() {
  main_.query("CREATE TABLE packmule.tokens (token bigint PRIMARY KEY, position bytea NOT NULL)");
}

void Wal::add_token(Token token, const Position& position) {
  main_.query_often("INSERT INTO packmule.tokens VALUES ($1, $2)",
                    {token.value, Parameter::binary(to_bytes(position))});
}

std::string Wal::publication() {
  const Result row =
      main_.query_often("SELECT oid || ' ' || xmin FROM pg_publication WHERE pubname = 'packmule'");
  return row.empty() ? "" : row.first()[0];
}

std::optional<std::string_view> Wal::loss_since(const Position& position) {
  const auto slot = read_slot(main_);
  if (!slot) return "its slot is missing";
  if (slot->is_lost) return "its slot can no longer be read";
  if (position.publication.empty() || position.publication != publication())
    return "the publication packmule was dropped, altered or made again";
  return std::nullopt;
}

Position Wal::position_of(Token token) {
  const Result row =
      main_.query_often("SELECT position FROM packmule.tokens WHERE token = $1", {token.value});
  if (row.empty()) throw out_of_step(main_.address());
  auto position = from_bytes<Position>(bytes_from_hex(row.first()[0]));
  if (const auto loss = loss_since(position))
    throw OutOfStep(fmt::format("changes to {} are no longer captured: {}", main_.address(), *loss));
  return position;
}

Bookmarks Wal::bookmarks() {
  const Result rows = main_.query("SELECT token, position FROM packmule.tokens ORDER BY age(xmin) DESC");
  Bookmarks bookmarks{.is_log_whole = !rows.empty()};
  for (const Cells& row : rows) {
    bookmarks.tokens.push_back({row.id(0)});
    if (loss_since(from_bytes<Position>(bytes_from_hex(row[1])))) bookmarks.is_log_whole = false;
  }
  return bookmarks;
}

std::vector<TableLayout> Wal::layouts() const {
  std::vector<TableLayout> layouts;
  for (const Table& table : capture_.tables())
    layouts.push_back({table.id, capture_.sighting(table.id)->layout});
  return layouts;
}

Token Wal::secret() {
  if (!secret_) secret_ = read_record_as<Owner>(main_, owner_record).first_token;
  return secret_;
}

bool Wal::is_quiet(Token last_scan, const Horizon& now) const {
  return scanned_ && scanned_->token == last_scan && now.visible.adds_only(scanned_->visible, quiet_);
}

void Wal::commit_quietly(Scope& scope, Connection& connection) {
  quiet_.push_back(connection.query_often("SELECT pg_current_xact_id_if_assigned()").first().id(0));
  scope.commit();
}

void Wal::flush(const Horizon& horizon) {
  if (horizon.is_flushed) return;
  quiet_.push_back(
      side_.query_often("SELECT pg_current_xact_id(), pg_logical_emit_message(true, 'packmule', '')")
          .first()
          .id(0));
}

Stretch Wal::read(Connection& connection, const Position& from, const Horizon& to,
                  const std::function<void(const LogEntry&)>& visit) {
  Stretch stretch{.read_to = to.end};
  std::map<ObjectId, TableId> owners;
  std::map<TableId, const Layout*> earlier;
  for (const auto& [table, layout] : from.layouts) earlier[table] = &layout;
  for (const Table& table : capture_.tables()) {
    const Sighting* now = capture_.sighting(table.id);
    if (now == nullptr) continue;
    const Layout& was = *earlier.try_emplace(table.id, &capture_.first_layout(table.id)).first->second;
    if (const auto gap = from.is_restart ? Gap::unseen : now->layout.gap_since(was))
      stretch.gaps[table.id] = *gap;
    for (const ObjectId leaf : was.leaves) owners.try_emplace(leaf, table.id);
    for (const ObjectId leaf : now->layout.leaves) {
      owners[leaf] = table.id;
      if (!std::ranges::binary_search(was.leaves, leaf)) stretch.new_leaves[leaf] = {table.id, 0};
    }
  }
  Decoding decoding(capture_, earlier, std::move(owners), secret(), visit);
  flush(to);
  bool is_wanted = false;
  peek_slot(connection, to.end, [&](const Output& output) {
    if (output.kind == Output::relation) return decoding.learn(output);
    if (output.kind == Output::begin) {
      const uint64_t transaction = to.visible.widen(output.transaction);
      if (!to.visible.sees(transaction)) stretch.read_to = std::min(stretch.read_to, output.commit_position);
      is_wanted = to.visible.sees(transaction) && !from.visible.sees(transaction);
      if (is_wanted) decoding.begin_transaction();
    }
    if (is_wanted) decoding.take(output);
  });
  for (const auto& [table, gap] : decoding.gaps()) stretch.gaps[table] = std::max(stretch.gaps[table], gap);
  for (auto& [leaf, rows] : stretch.new_leaves) rows.second = decoding.rows_gained(leaf);
  return stretch;
}

void Wal::note_scanned(Token token, const Horizon& horizon, LogPosition read_to) {
  scanned_ = {token, horizon.visible, read_to};
  constexpr ptrdiff_t most_remembered = 64;
  quiet_.erase(quiet_.begin(), quiet_.end() - std::min(std::ssize(quiet_), most_remembered));
}

void Wal::trim(Token token, bool may_wait) {
  const auto now = std::chrono::steady_clock::now();
  if (may_wait && now - last_trim_ < std::chrono::seconds(1)) return;
  last_trim_ = now;
  // An older token must be gone before the log that it leads to.
  Scope scope(main_, Scope::write);
  main_.query_often("DELETE FROM packmule.tokens WHERE token <> $1", {token.value});
  commit_quietly(scope, main_);
  if (scanned_ && scanned_->token == token) advance_slot(main_, scanned_->read_to);
}

}  // namespace packmule::postgres
