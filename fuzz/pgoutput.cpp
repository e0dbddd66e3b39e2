// The input is a kind of column, and then a list of the server's messages. Each value is read as that kind.
#include "databases/postgres/pgoutput.hpp"
#include "databases/postgres/notes.hpp"
#include "databases/postgres/values.hpp"
#include "fuzz/fuzzer.hpp"
#include "model/packing.hpp"

namespace packmule::fuzz {
namespace {

using namespace postgres;

constexpr Token secret{77};

std::string fixed(uint64_t number, size_t size) {
  std::string bytes;
  ByteWriter(bytes).fixed(number, size);
  return bytes;
}

std::string ended(const std::string& text) { return text + '\0'; }
std::string sized(const std::string& bytes) { return fixed(bytes.size(), 4) + bytes; }
std::string tuple_with(const std::string& value) { return fixed(3, 2) + 't' + sized(value) + "nu"; }

std::string notes() {
  const std::array row = {Value::integer(7), Value::text("seven"), Value::real(0.5)};
  const auto entry = [](Before before, const std::vector<ColumnId>& ids, Row values) {
    return to_bytes(NoteKind::entry) + to_bytes(TableId{1}) + to_bytes(before) + to_bytes(Arrival{{5}, {2}}) +
           to_bytes(ids) + to_bytes(packed(values));
  };
  return to_bytes(secret) + to_bytes(NoteKind::origin) + to_bytes(TableId{1}) + to_bytes(LinkId{5}) +
         entry(Before::present, {{1}, {2}, {3}}, row) + entry(Before::named, {}, Row(row).first(1));
}

std::string transaction_with(Kind kind, const std::string& value) {
  const std::string relation = fixed(16384, 4);
  const std::string column = '\1' + ended("id") + fixed(20, 4) + fixed(0, 4);
  const std::vector<std::string> messages = {
      'B' + fixed(1000, 8) + fixed(0, 8) + fixed(700, 4),
      'R' + relation + ended("public") + ended("orders") + 'f' + fixed(2, 2) + column + column,
      "M\1" + fixed(900, 8) + ended(std::string(note_prefix)) + sized(notes()),
      'I' + relation + 'N' + tuple_with(value),
      'U' + relation + 'O' + tuple_with(value) + 'N' + tuple_with(value),
      'D' + relation + 'K' + tuple_with(value),
      'T' + fixed(1, 4) + '\0' + relation};
  return to_bytes(kind) + to_bytes(messages);
}

void touch_value(Value value) {
  if (value.has_bytes()) touch(value.bytes());
}

void read_cells(Kind kind, const std::vector<Cell>& cells) {
  Rows keeper;
  for (const Cell& cell : cells) {
    if (cell.state != Cell::text) continue;
    touch_value(value_from(kind, cell.bytes, keeper.arena()));
    for (Bytes line = cell.bytes; !line.empty();) touch_value(take_field(kind, line, keeper));
  }
}

void read_entry(TableId, Before, Arrival, const std::vector<ColumnId>& columns, Row row) {
  ensure(columns.empty() || columns.size() == row.size(), "an image has a value for each of its columns");
  for (const Value value : row) touch_value(value);
}

}  // namespace

std::vector<std::string> seeds() {
  return {transaction_with(Kind::integer, "-42"),
          transaction_with(Kind::real, "1.5e300"),
          transaction_with(Kind::boolean, "t"),
          transaction_with(Kind::blob, "\\x00ff"),
          transaction_with(Kind::instant, "2026-01-02 03:04:05+00"),
          transaction_with(Kind::text, "a\\tb\t\\N\n")};
}

void feed(Bytes input) {
  ByteReader in(input);
  const auto kind = in.take<Kind>();
  // Each message is a copy, so that the sanitizer knows where it ends.
  const auto messages = in.take<std::vector<std::string>>();
  Output output;
  for (const std::string& message : messages) {
    output.read(message);
    for (const RelationColumn& column : output.columns) touch(column.name);
    read_cells(kind, output.before);
    read_cells(kind, output.after);
    if (output.kind == Output::note) read_notes(output.content, secret, {[](TableId, LinkId) {}, read_entry});
  }
}

}  // namespace packmule::fuzz
