// What a parent's definition may do at a child, through the `Database` interface.
#include "tests/catch.hpp"
#include "tests/postgres/sites.hpp"
#include "tests/recovery/installed.hpp"

namespace packmule::test::postgres {
namespace {

struct Child : Installed {
  Child()
      : Installed(Engine::postgres, R"(
      CREATE TABLE secrets (id serial PRIMARY KEY, body text); INSERT INTO secrets (body) VALUES ('hidden');
      CREATE SEQUENCE calls;
      CREATE FUNCTION counted(int) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS $$BEGIN RETURN nextval('calls') > 0; END$$;
      CREATE OPERATOR !!! (rightarg = int, function = counted))") {}

  static TableDefinition notes_by(const Lines& before_rows, const Lines& after_rows = {}) {
    TableDefinition definition{{.name = "notes", .dialect = Dialect::postgres}};
    definition.table.columns = {{.name = "id", .type = "integer"}};
    definition.table.key_width = 1;
    for (const auto& sql : before_rows) definition.blueprint.before_rows.push_back({sql});
    for (const auto& sql : after_rows) definition.blueprint.after_rows.push_back({sql});
    return definition;
  }

  Table provide(const TableDefinition& definition, const Provision& provision = {},
                const std::optional<Provided>& earlier = {}) {
    const auto transaction = database->begin(token);
    Table table = transaction->provide(definition, earlier, provision);
    transaction->commit();
    return table;
  }

  void check_held(const TableDefinition& definition, const std::string& reason,
                  const std::optional<Provided>& earlier = {}) {
    try {
      provide(definition, {}, earlier);
      FAIL_CHECK("it was run");
    } catch (const Error& error) {
      CHECK(error.remedy() == Remedy::hold_link);
      CHECK_THAT(error.what(), says(reason));
      CHECK_THAT(error.advice(), says("--allow-sql"));
    }
    CHECK(application.rows("SELECT is_called FROM calls") == Lines{"0"});  // No rollback would undo that.
  }
};

constexpr auto plain_table = "CREATE TABLE notes (id int PRIMARY KEY)";

TEST_CASE("a parent's table may name no code that is not known to be harmless", "[postgres]") {
  Child child;
  for (const auto& [item, reason] : std::vector<std::pair<std::string, std::string>>{
           {"x text DEFAULT query_to_xml('TABLE secrets', true, true, '')", "calls query_to_xml"},
           {"x text DEFAULT pg_catalog.TABLE_TO_XML ('secrets', true, true, '')", "calls table_to_xml"},
           {"x text DEFAULT \"current_setting\"('port')", "calls current_setting"},
           {"x text DEFAULT ('port'::text).current_setting", "calls current_setting"},
           {"x text DEFAULT treat('port' AS current_setting)", "more than create"},
           {"x bool GENERATED ALWAYS AS (counted(1)) STORED", "calls counted"},
           {"x bool GENERATED ALWAYS AS (!!! 1) STORED", "operator !!!"},
           {"CHECK (setval('calls', id) > 0)", "calls setval"},
           {"x int DEFAULT nextval('secrets_id_seq'::regclass)", "sequence secrets_id_seq"},
           {"x int DEFAULT nextval('ca' || 'lls')", "calls nextval"},
           {"x int REFERENCES secrets", "refers to \"secrets\""},
           {"LIKE secrets", "more than create"},
           {"CHECK (counted/**/(1))", "not written as"},
           {"CHECK (U&\"\\0063ounted\"(1))", "not written as"},
           {"CHECK ($$'$$ <> '' AND counted(1) AND $$'$$ <> '')", "not written as"},
           {"CHECK (E'\\'' <> '' AND counted(1) AND E'\\'' <> '')", "not written as"}}) {
    INFO(item);
    child.check_held(Child::notes_by({"CREATE TABLE notes (id int PRIMARY KEY, " + item + ")"}), reason);
  }
  const auto first = child.provide(Child::notes_by({plain_table}));
  auto wider = Child::notes_by({plain_table});
  wider.blueprint.outline.columns.resize(2);
  wider.table.columns.push_back({.name = "x", .type = "bool DEFAULT counted(1)"});
  child.check_held(wider, "calls counted", Provided{first.id});
  wider.table.columns[1].type = "int, OWNER TO postgres";
  child.check_held(wider, "more than create", Provided{first.id});
}

TEST_CASE("a parent's statements may touch nothing but its own tables", "[postgres]") {
  Child child;
  for (const auto& [statement, reason] : std::vector<std::pair<std::string, std::string>>{
           {"ALTER TABLE secrets DROP COLUMN body", "another table"},
           {"ALTER TABLE notes INHERIT secrets", "more than create"},
           {"ALTER TABLE notes ADD FOREIGN KEY (id) REFERENCES public.secrets (id)", "refers to"},
           {"CREATE UNIQUE INDEX ON secrets (body)", "another table"},
           {"CREATE INDEX i ON notes (id) WHERE counted(1)", "calls counted"},
           {"CREATE TABLE other (id int)", "another table"},
           {"CREATE TABLE notes (id) AS (SELECT id FROM secrets)", "more than create"},
           {"CREATE TABLE notes (id int) INHERITS (secrets)", "more than create"},
           {"CREATE DOMAIN checked AS int CHECK (counted(VALUE))", "calls counted"},
           {"CREATE DOMAIN pg_temp.text AS int", "more than create"},
           {"CREATE TYPE span AS RANGE (subtype = int, subtype_diff = counted)", "more than create"},
           {"ALTER SEQUENCE calls OWNED BY notes.id", "sequence \"calls\""},
           {"ALTER SEQUENCE secrets_id_seq RESTART", "sequence \"secrets_id_seq\""},
           {"CREATE SCHEMA mine CREATE VIEW v AS TABLE secrets", "more than create"},
           {"CREATE EXTENSION IF NOT EXISTS dblink CASCADE", "extension dblink"}}) {
    INFO(statement);
    child.check_held(Child::notes_by({plain_table, statement}), reason);
    child.check_held(Child::notes_by({plain_table}, {statement}), reason);
  }
  child.provide(Child::notes_by({"CREATE TABLE notes (id int PRIMARY KEY CHECK (counted(id)))"}),
                {.allows_sql = true});
  child.application("INSERT INTO notes VALUES (1)");
  CHECK(child.application.rows("SELECT is_called FROM calls") == Lines{"1"});
}

TEST_CASE("an ordinary schema needs no leave to run code", "[postgres]") {
  const Fleet fleet(both_postgres, R"(
      CREATE SCHEMA tools; CREATE EXTENSION citext SCHEMA tools; CREATE EXTENSION pg_trgm; CREATE EXTENSION btree_gist;
      CREATE EXTENSION "uuid-ossp";
      CREATE TYPE mood AS ENUM ('it''s -- fine', 'back\slash; $$');
      CREATE DOMAIN email AS tools.citext CHECK (VALUE ~* '^[^@]+@\w+\.\w+$');
      CREATE SEQUENCE "Tickets";
      CREATE TABLE version (id bigserial PRIMARY KEY, ticket text DEFAULT 'T' || lpad(nextval('"Tickets"')::text, 6, '0'));
      CREATE TABLE tools."like" (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(), other uuid DEFAULT uuid_generate_v4(),
        version bigint REFERENCES version ON DELETE CASCADE, ticket text DEFAULT 'T' || nextval('"Tickets"'),
        owner email UNIQUE, mood mood DEFAULT 'back\slash; $$', price numeric(10, 2) CHECK (price BETWEEN 0 AND 1e6),
        name varchar(80) CHECK (length(trim(name)) > 0 AND name NOT LIKE '%/*%'), tags text[] DEFAULT ARRAY['a', 'b'],
        made timestamptz(3) DEFAULT now() + interval '1 day', day date DEFAULT (now() AT TIME ZONE 'UTC')::date,
        year int DEFAULT extract(year FROM current_date), code text DEFAULT substr(md5(random()::text), 1, 8),
        data jsonb DEFAULT jsonb_build_object('a', 1) CHECK (jsonb_typeof(data) = 'object'), stay tstzrange,
        words tsvector GENERATED ALWAYS AS (setweight(to_tsvector('english', coalesce(name, '')), 'A')) STORED,
        EXCLUDE USING gist (version WITH =, stay WITH &&));
      CREATE INDEX ON tools."like" USING gin (name gin_trgm_ops);
      CREATE UNIQUE INDEX ON tools."like" (lower(name), (data ->> 'a')) INCLUDE (day) WHERE price > 0;
      INSERT INTO version DEFAULT VALUES; INSERT INTO tools."like" (version, name) VALUES (1, 'one'))");
  check_level(fleet, {"version", "tools.\"like\""});
  const auto counts =
      "SELECT (SELECT count(*) FROM pg_attrdef), (SELECT count(*) FROM pg_constraint), count(*) FROM "
      "pg_index";
  CHECK(fleet.database("north").rows(counts) == fleet.database("hq").rows(counts));
}

}  // namespace
}  // namespace packmule::test::postgres
