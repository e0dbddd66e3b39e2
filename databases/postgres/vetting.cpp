#include "databases/postgres/vetting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "databases/postgres/row_set.hpp"
#include "databases/sql.hpp"

namespace packmule::postgres {
namespace {

// Of the function `p`. It must come with the server or an extension, and depend on its arguments alone, or
// also on no more than the clock, chance and the session's formats. Those that are named after a type are
// casts.
constexpr auto is_harmless_function = R"(
    (p.pronamespace = 'pg_catalog'::regnamespace OR p.prolang = (SELECT oid FROM pg_language WHERE lanname = 'internal') OR
     EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'))
    AND (p.provolatile = 'i' AND p.proname !~ '^pg_' OR
         p.provolatile = 's' AND p.oid IN (SELECT castfunc FROM pg_cast UNION ALL SELECT oprcode FROM pg_operator) OR
         p.proname ~ ('^(now|(clock|statement|transaction)_timestamp|timeofday|timezone|age|extract|overlaps|'
           'date(_add|_part|_subtract|_trunc)?|time(stamp)?(tz)?|make_timestamptz|'
           'random(_normal)?|gen_random_(uuid|bytes)|gen_salt|uuidv[47]|uuid_generate_v(1|1mc|4)|'
           'to_(char|date|number|timestamp|jsonb?|ts(vector|query))|jsonb?_(build_(array|object)|to_tsvector)|'
           '(array|row)_to_json|array_to_string|concat(_ws)?|format|length|convert(_from|_to)?|'
           'quote_(literal|nullable)|unaccent|enum_(first|last|range)|pg_column_size)$')))";

constexpr auto untrusted_extensions = R"(
    WITH RECURSIVE needed (name) AS (
      SELECT $1::name
      UNION SELECT unnest(requires) FROM needed JOIN pg_available_extension_versions USING (name))
    SELECT name FROM needed JOIN pg_available_extensions USING (name) JOIN pg_available_extension_versions USING (name)
    WHERE version = default_version AND NOT trusted AND installed_version IS NULL)";

constexpr auto foreign_sequence = R"(
    SELECT WHERE to_regclass($1) NOT IN (SELECT to_regclass(made) FROM unnest($2::text[]) AS made) AND NOT EXISTS (
      SELECT FROM pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND objid = d.oid
      WHERE refclassid = 'pg_class'::regclass AND refobjid = to_regclass($1)
        AND adrelid IN (SELECT to_regclass(filled) FROM unnest($3::text[]) AS filled)))";

bool is_reserved(const std::string& schema) { return schema.starts_with("pg_") || schema == "packmule"; }

}  // namespace

void Vetter::require(bool is_harmless, std::string_view otherwise) const {
  if (is_harmless) return;
  constexpr size_t longest_shown = 2000;
  throw Error(
      Remedy::hold_link, fmt::format("the parent's definition of {} {}", table_, otherwise),
      fmt::format("None of this was run: {}\nCreate the table here yourself, or let the parent run code "
                  "here, as --allow-sql does at `join`: packmule link PARENT --allow-sql",
                  sql_.substr(0, longest_shown)));
}

bool Vetter::take(std::initializer_list<std::string_view> words) {
  if (rest_.size() < words.size() || !std::ranges::equal(rest_.first(words.size()), words, &Lexeme::is))
    return false;
  rest_ = rest_.subspan(words.size());
  return true;
}

std::string Vetter::take_name() {
  std::vector<std::string> parts;
  do {
    require(!rest_.empty() && rest_[0].is_name() && (parts.empty() || !is_reserved(parts.back())));
    parts.push_back(rest_[0].text);
    rest_ = rest_.subspan(1);
  } while (take({"."}));
  return list(parts.size(), ".", [&](size_t i) { return quote(parts[i]); });
}

void Vetter::take_own_table() {
  const auto name = take_name();
  require(
      connection_.any("SELECT WHERE to_regclass($1) = to_regclass($2)", {name, QualifiedName(table_).sql()}),
      "would change another table, " + name);
}

Parameter Vetter::parents_tables() const {
  std::vector<std::string> names = {QualifiedName(table_).sql()};
  for (const Table& table : capture_.tables()) {
    if (capture_.source_of(table.id) != Source::published) names.push_back(QualifiedName(table.name).sql());
  }
  return text_array(names);
}

void Vetter::vet(const std::string& table, const std::string& sql) {
  table_ = table;
  sql_ = sql;
  const auto lexemes = lex(sql);
  require(lexemes.has_value(), "is not written as the server would write it");
  rest_ = *lexemes;
  vet_form();
  vet_expressions();
}

void Vetter::vet_form() {
  const auto has = [&](std::string_view word, int depth) {
    return std::ranges::any_of(rest_, [&](const Lexeme& each) {
      return each.kind != Lexeme::string && each.text == word && each.depth == depth;
    });
  };
  if (take({"create", "table"})) {
    vet_creation_of_table();
  } else if (take({"create", "index"}) || take({"create", "unique", "index"})) {
    if (!rest_.empty() && !rest_[0].is("on")) take_name();
    require(take({"on", "only"}) || take({"on"}));
    take_own_table();
  } else if (take({"alter", "table"})) {
    take_own_table();
    require(take({"add"}) && !has(",", 0));
  } else if (take({"create", "type"}) || take({"create", "domain"})) {
    take_name();
    require(take({"as"}) && !(take({"range"}) && (has("canonical", 1) || has("subtype_diff", 1))));
  } else if (take({"create", "sequence", "if", "not", "exists"})) {
    const auto name = take_name();
    require(!has("owned", 0));
    if (connection_.any("SELECT WHERE to_regclass($1) IS NULL", {name})) new_sequences_.push_back(name);
  } else if (take({"alter", "sequence"})) {
    vet_sequence(take_name());
    require(take({"owned", "by"}) && rest_.size() > 2 && rest_[rest_.size() - 2].is("."));
    rest_ = rest_.first(rest_.size() - 2);
    take_own_table();
    require(rest_.empty());
  } else if (take({"create", "schema", "if", "not", "exists"})) {
    require(rest_.size() == 1);
  } else if (take({"create", "collation", "if", "not", "exists"})) {
    take_name();
  } else {
    require(take({"create", "extension", "if", "not", "exists"}) && !rest_.empty());
    vet_extension();
  }
}

void Vetter::vet_creation_of_table() {
  const QualifiedName own(table_);
  const auto name = take_name();
  require(name == own.sql() || (name == quote(own.table) && own.schema == "public"),
          "would create another table, " + name);
  require(std::ranges::count(rest_, 0, &Lexeme::depth) == 2 && rest_[0].is("(") && rest_.back().is(")"));
  for (size_t i = 1; i < rest_.size(); ++i)
    require(!(rest_[i].is("like") && (i == 1 || rest_[i - 1].is(","))));
}

void Vetter::vet_extension() {
  for (const Cells& extension : connection_.query(untrusted_extensions, {rest_[0].text}))
    require(false, fmt::format("needs the extension {}, which is not a trusted one", extension[0]));
  rest_ = rest_.subspan(1);
  if (take({"schema"}) && !take({"pg_catalog"})) {
    require(!rest_.empty() && !is_reserved(rest_[0].text));
    take_name();
  }
  take({"cascade"});
  require(rest_.empty());
}

void Vetter::vet_expressions() {
  std::string operators;
  while (!rest_.empty()) {
    if (take({"references"})) {
      vet_reference(take_name());
      continue;
    }
    if (take({"nextval", "("})) {
      require(!rest_.empty() && rest_[0].kind == Lexeme::string, "calls nextval");
      const auto sequence = rest_[0].text;
      rest_ = rest_.subspan(1);
      require(take({":", ":", "regclass", ")"}) &&
                  connection_.any("SELECT WHERE to_regclass($1) = $1::regclass", {sequence}),
              "calls nextval");
      vet_sequence(sequence);
      continue;
    }
    require(!take({"treat", "("}));
    const bool is_field = rest_.size() > 1 && rest_[1].is_name() && take({"."});
    const Lexeme& next = rest_[0];
    rest_ = rest_.subspan(1);
    if (next.is_name() && (is_field || (!rest_.empty() && rest_[0].is("(")))) vet_function(next.text);
    operators += next.kind == Lexeme::other ? next.text : " ";
  }
  vet_operators(operators);
}

void Vetter::vet_function(const std::string& name) {
  static const auto query =
      fmt::format("SELECT FROM pg_proc p WHERE proname = $1::name AND NOT ({})", is_harmless_function);
  require(connection_.query_often(query.c_str(), {name}).empty(),
          fmt::format("calls {}, which is not known to be harmless", name));
}

void Vetter::vet_operators(const std::string& characters) {
  static const auto query = fmt::format(R"(
      SELECT oprname FROM pg_operator JOIN pg_proc p ON p.oid = oprcode
      WHERE oprnamespace <> 'pg_catalog'::regnamespace AND strpos($1, oprname) > 0 AND NOT ({}))",
                                        is_harmless_function);
  for (const Cells& found : connection_.query_often(query.c_str(), {characters}))
    require(false, fmt::format("uses the operator {}, which is not known to be harmless", found[0]));
}

// A key to a table that is missing is left out later.
void Vetter::vet_reference(const std::string& target) {
  require(connection_.any("SELECT WHERE to_regclass($1) IS NULL OR to_regclass($1) IN "
                          "(SELECT to_regclass(filled) FROM unnest($2::text[]) AS filled)",
                          {target, parents_tables()}),
          fmt::format("refers to {}, which is not one of its tables", target));
}

void Vetter::vet_sequence(const std::string& sequence) {
  require(!connection_.any(foreign_sequence, {sequence, text_array(new_sequences_), parents_tables()}),
          fmt::format("uses the sequence {}, which serves none of its tables", sequence));
}

}  // namespace packmule::postgres
