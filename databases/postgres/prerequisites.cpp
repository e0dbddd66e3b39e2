#include "databases/postgres/prerequisites.hpp"

#include <fmt/core.h>

#include "databases/sql.hpp"

namespace packmule::postgres {
namespace {

// The server records no dependency on what it has built in.
constexpr auto needs_query = R"(
    SELECT d.refclassid::regclass, d.refobjid, d.refobjsubid,
           (SELECT format('CREATE EXTENSION IF NOT EXISTS %I', extname) FROM pg_depend m JOIN pg_extension e ON e.oid = m.refobjid
            WHERE m.classid = d.refclassid AND m.objid = d.refobjid AND m.deptype = 'e' LIMIT 1),
           (pg_identify_object(d.refclassid, d.refobjid, 0)).schema
    FROM pg_depend d WHERE d.classid = $1::regclass AND d.objid = $2 AND ($3 < 0 OR d.objsubid = $3))";

constexpr auto collation_query = R"(
    SELECT format('CREATE COLLATION IF NOT EXISTS %s (provider = %s, locale = %L, deterministic = %s)', oid::regcollation,
                  CASE collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
                  coalesce(to_jsonb(c) ->> 'colllocale', to_jsonb(c) ->> 'colliculocale', collcollate), collisdeterministic::text)
    FROM pg_collation c WHERE oid = $1 AND collnamespace <> 'pg_catalog'::regnamespace)";

constexpr auto sequence_query = R"(
    SELECT format('CREATE SEQUENCE IF NOT EXISTS %s AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %s', seqrelid::regclass, seqtypid::regtype,
                  seqincrement, seqmin, seqmax, seqstart, seqcache, CASE WHEN seqcycle THEN 'CYCLE' END) FROM pg_sequence WHERE seqrelid = $1)";

constexpr auto type_query = R"(
    SELECT t.oid::regtype, t.typrelid, CASE t.typtype
      WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', t.oid::regtype,
                           (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
      WHEN 'd' THEN concat('CREATE DOMAIN ', t.oid::regtype, ' AS ', format_type(t.typbasetype, t.typtypmod),
                           (SELECT ' COLLATE ' || t.typcollation::regcollation FROM pg_type b WHERE b.oid = t.typbasetype AND b.typcollation <> t.typcollation),
                           CASE WHEN t.typnotnull THEN ' NOT NULL' END)
      WHEN 'c' THEN format('CREATE TYPE %s AS (%s)', t.oid::regtype,
                           (SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
                            FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped))
      WHEN 'r' THEN (SELECT format('CREATE TYPE %s AS RANGE (subtype = %s, multirange_type_name = %s)', t.oid::regtype, rngsubtype::regtype, rngmultitypid::regtype)
                     FROM pg_range WHERE rngtypid = t.oid) END,
      pg_get_expr(t.typdefaultbin, 0)
    FROM pg_type t WHERE t.oid = $1)";

}  // namespace

Prerequisites::Verdict Prerequisites::meet(std::string_view catalog, ObjectId entry, int64_t column) {
  const Result needs = connection_.query_often(needs_query, {catalog, entry, column});
  Verdict verdict = Verdict::met;
  for (const Cells& need : needs) {
    if (need[0] == "pg_class" && need.id(1) == table_ && hidden_.contains(need.integer(2)))
      return Verdict::needs_hidden_column;
    const bool is_code =
        need[0] == "pg_proc" || need[0].starts_with("pg_op") || need[0].starts_with("pg_ts_");
    if (is_code && need[3].empty() && need[4] != "pg_catalog") verdict = Verdict::needs_function;
  }
  if (verdict != Verdict::met && catalog != "pg_type")
    return verdict;  // A type is needed whatever else it needs.
  for (const Cells& need : needs) {
    if (need.id(1) == table_ || !added_.insert(need[0] + need[1]).second) continue;
    add_schema(need[4]);
    if (need[3].empty()) {
      add(need[0], need.id(1));
    } else if (added_.insert(need[3]).second) {
      steps_.push_back({need[3] + (need[4].empty() ? "" : " SCHEMA " + need[4]) + " CASCADE"});
    }
  }
  return verdict;
}

void Prerequisites::add_schema(const std::string& name) {
  if (name.empty() || name == "public" || name == "pg_catalog" || !added_.insert("schema " + name).second)
    return;
  steps_.push_back({"CREATE SCHEMA IF NOT EXISTS " + name});
}

void Prerequisites::add(const std::string& catalog, ObjectId entry) {
  if (catalog == "pg_type") return add_type(entry);
  if (catalog != "pg_collation" && catalog != "pg_class") return;
  for (const Cells& row :
       connection_.query(catalog == "pg_class" ? sequence_query : collation_query, {entry}))
    steps_.push_back({row[0]});
}

void Prerequisites::add_type(ObjectId type) {
  const Result found = connection_.query(type_query, {type});
  const Cells& row = found.first();
  const bool has_default = meet("pg_type", type) == Verdict::met && !row[3].empty();
  if (row.id(1) != 0) meet("pg_class", row.id(1), -1);
  if (row[2].empty()) return;  // An array, which comes with its elements' type.
  auto sql = row[2] + (has_default ? " DEFAULT " + row[3] : "");
  for (const Cells& check :
       connection_.query("SELECT oid, conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contypid = "
                         "$1 AND contype = 'c' AND convalidated ORDER BY conname",
                         {type})) {
    if (meet("pg_constraint", check.id(0)) == Verdict::met)
      sql += fmt::format(" CONSTRAINT {} {}", quote(check[1]), check[2]);
  }
  steps_.push_back({sql, row[0]});
}

}  // namespace packmule::postgres
