#include "databases/postgres/schema.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "databases/sql.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

constexpr auto columns_query = R"(
    SELECT c.oid, c.relkind = 'p', a.attname, a.attnum, a.atttypid, format_type(a.atttypid, a.atttypmod),
           format_type(base.oid, base.modifier), format_type(base.oid, -1), base.modifier, base.typcategory,
           CASE WHEN a.attcollation <> base.typcollation THEN ' COLLATE ' || a.attcollation::regcollation END,
           (SELECT NOT collisdeterministic FROM pg_collation WHERE oid = a.attcollation),
           a.attnotnull, a.attidentity, a.attgenerated, pg_get_expr(d.adbin, d.adrelid),
           CASE WHEN a.attidentity <> '' THEN pg_get_serial_sequence(c.oid::regclass::text, a.attname)
                ELSE (SELECT min(s.seqrelid::regclass::text) FROM pg_depend JOIN pg_sequence s ON s.seqrelid = refobjid
                      WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND refclassid = 'pg_class'::regclass) END,
           base.typtype = 'e'
    FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid JOIN pg_attribute a ON a.attrelid = c.oid
    LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum,
    LATERAL (WITH RECURSIVE under (id, modifier) AS (
               SELECT a.atttypid, a.atttypmod
               UNION ALL SELECT typbasetype, typtypmod FROM under JOIN pg_type ON oid = id WHERE typtype = 'd')
             SELECT t.*, modifier FROM under JOIN pg_type t ON t.oid = id WHERE typtype <> 'd') base
    WHERE n.nspname = $1 AND c.relname = $2 AND c.relkind IN ('r', 'p') AND a.attnum > 0 AND NOT a.attisdropped
    ORDER BY a.attnum)";

constexpr auto exclusions_query = R"(
    SELECT i.relname, CASE t.relkind WHEN 'r' THEN 'ONLY ' ELSE '' END || t.oid::regclass, x.indisprimary, NOT x.indimmediate, t.oid <> $1,
           CASE WHEN NOT x.indisexclusion AND x.indexprs IS NULL AND x.indpred IS NULL THEN to_json(array(
             SELECT attname FROM generate_series(0, x.indnkeyatts - 1) n JOIN pg_attribute ON attrelid = t.oid AND attnum = x.indkey[n] ORDER BY n)) END,
           to_json(array(SELECT '(' || pg_get_indexdef(i.oid, n + 1, false) || ')' || coalesce(' COLLATE ' || nullif(x.indcollation[n], 0)::regcollation, '')
                         FROM generate_series(0, x.indnkeyatts - 1) n ORDER BY n)),
           to_json(array(SELECT coalesce((SELECT oprname::text FROM pg_constraint k JOIN pg_operator o ON o.oid = k.conexclop[n]
                                          WHERE k.conindid = i.oid AND k.conrelid = t.oid AND k.contype <> 'f'),
                                         CASE WHEN x.indnullsnotdistinct THEN 'IS NOT DISTINCT FROM' ELSE '=' END)
                         FROM generate_series(1, x.indnkeyatts) n ORDER BY n)),
           coalesce(pg_get_expr(x.indpred, t.oid), 'true')
    FROM pg_index x JOIN pg_class i ON i.oid = x.indexrelid JOIN pg_class t ON t.oid = x.indrelid
    WHERE x.indrelid = ANY (array(SELECT relid::oid FROM pg_partition_tree($1::oid)) || $1::oid) AND NOT i.relispartition
      AND (x.indisunique OR x.indisexclusion) AND x.indisvalid
    ORDER BY x.indisprimary DESC, x.indimmediate DESC, i.relname)";

std::string references_query() {
  const auto names = [](std::string_view numbers, std::string_view table) {
    return fmt::format(
        "to_json(array(SELECT attname FROM unnest(k.{}) WITH ORDINALITY u (number, place) "
        "JOIN pg_attribute ON attrelid = k.{} AND attnum = number ORDER BY place))",
        numbers, table);
  };
  const auto root = [](std::string_view table) {
    return fmt::format(
        "(SELECT {0} FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
        "WHERE c.oid = coalesce(pg_partition_root(k.{1}), k.{1}))",
        name_sql("c", "n"), table);
  };
  const auto sql = [](std::string_view table) {
    return fmt::format(
        "(SELECT CASE relkind WHEN 'r' THEN 'ONLY ' ELSE '' END || oid::regclass FROM pg_class WHERE oid = "
        "k.{})",
        table);
  };
  return fmt::format(R"(
      SELECT {}, {}, {}, k.confdeltype, k.confupdtype, k.conname, {}, {}, {}, k.conrelid = ANY (tree), k.confrelid = ANY (tree), k.confmatchtype = 'f', {}
      FROM pg_constraint k, (SELECT array(SELECT relid::oid FROM pg_partition_tree($1::oid)) || $1::oid AS tree) ours
      WHERE k.contype = 'f' AND k.conparentid = 0 AND (k.conrelid = ANY (tree) OR k.confrelid = ANY (tree)) ORDER BY k.conname)",
                     names("conkey", "conrelid"), root("confrelid"), names("confkey", "confrelid"),
                     root("conrelid"), sql("conrelid"), sql("confrelid"),
                     names("confdelsetcols", "conrelid"));
}

Kind kind_of(const std::string& base_type, const std::string& category) {
  static const std::map<std::string, Kind> kinds = {{"smallint", Kind::integer},
                                                    {"integer", Kind::integer},
                                                    {"bigint", Kind::integer},
                                                    {"real", Kind::real},
                                                    {"double precision", Kind::real},
                                                    {"numeric", Kind::decimal},
                                                    {"boolean", Kind::boolean},
                                                    {"bytea", Kind::blob},
                                                    {"bpchar", Kind::padded},
                                                    {"date", Kind::date},
                                                    {"time without time zone", Kind::time},
                                                    {"timestamp without time zone", Kind::timestamp},
                                                    {"timestamp with time zone", Kind::instant},
                                                    {"uuid", Kind::uuid},
                                                    {"json", Kind::json},
                                                    {"jsonb", Kind::json}};
  if (const auto known = kinds.find(base_type); known != kinds.end()) return known->second;
  if (category == "S" || category == "E" || base_type == "\"char\"") return Kind::text;
  return category == "A" ? Kind::array : Kind::other;
}

ColumnSchema column_from(const Cells& row) {
  ColumnSchema schema{.column = {.name = row[2],
                                 .type = row[5],
                                 .generated = !row[14].empty(),
                                 .kind = kind_of(row[7], row[9]),
                                 .counted = !row[16].empty()},
                      .number = row.integer(3),
                      .type_id = row.id(4),
                      .bound_type = row[6],
                      .base_type = row[7],
                      .modifier = row.integer(8),
                      .collation = row[10],
                      .not_null = row.is_true(12),
                      .identity = row[13],

                      .expression = row[15],
                      .sequence = row[16]};
  Column& column = schema.column;
  column.required = schema.not_null && schema.expression.empty() && !column.counted;
  const bool is_plain_text = row[7] == "text" || row[7] == "character varying" || row.is_true(17);
  const bool has_one_text =
      column.kind == Kind::integer || (column.kind >= Kind::boolean && column.kind <= Kind::uuid);
  schema.is_loose = is_plain_text ? row.is_true(11) : !has_one_text;
  return schema;
}

Reaction reaction_coded(const std::string& code) {
  return code == "c"   ? Reaction::cascade
         : code == "n" ? Reaction::set_null
         : code == "d" ? Reaction::set_default
                       : Reaction::none;
}

}  // namespace

QualifiedName::QualifiedName(std::string_view name) : schema("public"), table(name) {
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) return;
  schema = name.substr(0, dot);
  table = name.substr(dot + 1);
}

std::string QualifiedName::sql() const { return quote(schema) + "." + quote(table); }

std::string name_sql(std::string_view relation, std::string_view schema) {
  return fmt::format(
      "CASE WHEN {1}.nspname = 'public' AND strpos({0}.relname, '.') = 0 THEN {0}.relname::text "
      "ELSE {1}.nspname || '.' || {0}.relname END",
      relation, schema);
}

const ColumnSchema* TableSchema::find(std::string_view column) const {
  const auto found =
      std::ranges::find_if(columns, [&](const auto& each) { return same_name(each.name(), column); });
  return found == columns.end() ? nullptr : &*found;
}

std::optional<TableSchema> read_schema(Connection& connection, const std::string& table) {
  const QualifiedName name(table);
  const Result rows = connection.query_often(columns_query, {name.schema, name.table});
  if (rows.empty()) return std::nullopt;
  TableSchema schema{rows.first().id(0), table, rows.first().is_true(1)};
  for (const Cells& row : rows) schema.columns.push_back(column_from(row));
  return schema;
}

std::vector<Exclusion> read_exclusions(Connection& connection, ObjectId table) {
  std::vector<Exclusion> found;
  for (const Cells& row : connection.query_often(exclusions_query, {table}))
    found.push_back({row[0], row[1], row.is_true(2), row.is_true(3), row.is_true(4), row.list(5), row.list(6),
                     row.list(7), row[8]});
  return found;
}

std::vector<Reference> read_references(Connection& connection, ObjectId table) {
  static const std::string query = references_query();
  std::vector<Reference> found;
  for (const Cells& row : connection.query_often(query.c_str(), {table})) {
    found.push_back({{row.list(0), row[1], row.list(2), reaction_coded(row[3]), reaction_coded(row[4])},
                     row[5],
                     row[6],
                     row[7],
                     row[8],
                     row.is_true(9),
                     row.is_true(10),
                     row.is_true(11),
                     row.list(12)});
  }
  return found;
}

}  // namespace packmule::postgres
