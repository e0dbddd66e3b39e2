#include "databases/postgres/layout.hpp"

#include <algorithm>

#include "databases/postgres/row_set.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

// Neither uses a function such as pg_partition_tree, which would look past the snapshot.
constexpr auto parts_query = R"(
    WITH RECURSIVE part (place, root, id, attachment) AS (
      SELECT place, c.oid, c.oid, 0::int8 FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted (schema, name, place)
      JOIN pg_namespace n ON n.nspname = schema::name JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = name::name AND c.relkind IN ('r', 'p')
      UNION ALL SELECT place, root, inhrelid, attachment + i.xmin::text::int8
      FROM part JOIN pg_inherits i ON inhparent = id JOIN pg_class c ON c.oid = inhrelid AND c.relispartition)
    SELECT place - 1, id, c.relkind = 'r', c.relreplident = 'f', c.relfilenode,
           (SELECT r.oid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
            WHERE r.prrelid = root AND p.pubname = 'packmule' AND r.prqual IS NULL AND r.prattrs IS NULL),
           (SELECT true FROM pg_index WHERE indrelid = id AND NOT indimmediate AND indisprimary),
           (SELECT true FROM pg_trigger WHERE tgrelid = id AND tgenabled IN ('A', 'R') LIMIT 1), attachment
    FROM part JOIN pg_class c ON c.oid = id ORDER BY place, id)";

constexpr auto sighted_columns_query = R"(
    SELECT place - 1, a.attname, a.atttypid, a.xmin, a.attnum,
           (SELECT json_agg(enumlabel) FROM pg_type t JOIN pg_enum ON enumtypid IN (t.oid, t.typelem, t.typbasetype) WHERE t.oid = a.atttypid)
    FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted (schema, name, place)
    JOIN pg_namespace n ON n.nspname = schema::name JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = name::name
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY place, a.attnum)";

}  // namespace

std::optional<Gap> Layout::gap_since(const Layout& earlier) const {
  if (membership != earlier.membership) return Gap::unseen;
  for (const ColumnLayout& column : columns) {
    const auto was = std::ranges::find(earlier.columns, column.id, &ColumnLayout::id);
    if (was != earlier.columns.end() &&
        (was->number != column.number || !std::ranges::includes(column.labels, was->labels)))
      return Gap::unseen;
    // A change of type that leaves the type as it was still rewrites the table and the column's entry.
    if (was != earlier.columns.end() &&
        (was->type != column.type || (files != earlier.files && was->version != column.version)))
      return Gap::unseen;
  }
  for (size_t i = 0; i < leaves.size(); ++i) {
    const auto was = std::ranges::lower_bound(earlier.leaves, leaves[i]);
    if (was != earlier.leaves.end() && *was == leaves[i] &&
        earlier.attachments.at(static_cast<size_t>(was - earlier.leaves.begin())) != attachments[i])
      return Gap::unseen;
  }
  return std::ranges::includes(leaves, earlier.leaves) ? std::nullopt : std::optional(Gap::emptied);
}

std::vector<Sighting> sight_tables(Connection& connection, const std::vector<Table>& tables) {
  std::vector<Sighting> sightings(tables.size());
  if (tables.empty()) return sightings;
  std::vector<std::string> schemas;
  std::vector<std::string> names;
  for (const Table& table : tables) {
    const QualifiedName name(table.name);
    schemas.push_back(name.schema);
    names.push_back(name.table);
  }
  const Parameters wanted = {text_array(schemas), text_array(names)};
  for (const Cells& part : connection.query_often(parts_query, wanted)) {
    Sighting& sighting = sightings[part.id(0)];
    sighting.exists = true;
    if (part.is_true(2)) {
      sighting.layout.leaves.push_back(part.id(1));
      sighting.layout.attachments.push_back(part.id(8));
    }
    if (!part.is_true(3)) sighting.lack_identity.push_back(part.id(1));
    sighting.layout.files += part[4] + " ";
    sighting.layout.membership = part.id(5);
    sighting.has_deferrable_key = sighting.has_deferrable_key || part.is_true(6);
    sighting.has_replica_triggers = sighting.has_replica_triggers || part.is_true(7);
  }
  for (const Cells& column : connection.query_often(sighted_columns_query, wanted)) {
    Sighting& sighting = sightings[column.id(0)];
    sighting.columns += column[3] + " ";
    sighting.types[lower_case(column[1])] = column.id(2);
    const Table& table = tables[column.id(0)];
    const auto captured = table.find(column[1]);
    if (!captured) continue;
    auto labels = column.bytes(5) ? column.list(5) : std::vector<std::string>();
    std::ranges::sort(labels);
    sighting.layout.columns.push_back(
        {table.columns[*captured].id, column[1], column.id(4), column.id(2), column.id(3), labels});
  }
  return sightings;
}

}  // namespace packmule::postgres
