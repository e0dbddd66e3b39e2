// A parent's SQL at a child, through the `Database` interface.
#include "tests/catch.hpp"
#include "tests/recovery/installed.hpp"
#include "tests/support/dialect.hpp"

namespace packmule::test {
namespace {

struct Child : Installed {
  explicit Child(Engine engine)
      : Installed(engine, R"(
      CREATE TABLE notes (id int PRIMARY KEY, body text, spare text); INSERT INTO notes VALUES (1, 'one', 'x');
      CREATE TABLE audit (note int))") {}

  /// Whether it changed replicated rows.
  bool run(const std::string& script) {
    const auto transaction = database->begin(token);
    const bool has_written = transaction->run_script(script);
    transaction->put_record("ran", script);
    transaction->commit();
    return has_written;
  }

  /// Why it held the link.
  std::string refusal_of(const std::string& script) {
    try {
      run(script);
    } catch (const Error& error) {
      if (error.remedy() == Remedy::hold_link) return error.what();
    }
    return "";
  }
};

TEST_CASE("a script runs as the application would, and capture follows what it alters", "[recovery]") {
  Child child(GENERATE(Engine::sqlite, Engine::postgres));
  after_insert(child.application, "notes", "INSERT INTO audit VALUES (new.id)");
  child.run(
      "-- An upgrade; the first.\r\nBEGIN;\r\nINSERT INTO notes VALUES (2, 'a; commit', 'y');\r\n"
      "ALTER TABLE notes DROP COLUMN spare; SELECT * FROM notes;\r\n"
      "INSERT INTO notes VALUES (3, 'three');\r\nCOMMIT; /* Done. */");
  CHECK(child.application.rows("SELECT * FROM notes ORDER BY id") ==
        Lines{"1|'one'", "2|'a; commit'", "3|'three'"});
  CHECK(child.application.rows("SELECT * FROM audit ORDER BY note") == Lines{"2", "3"});
  CHECK(child.scan() == Lines{"notes: 2", "notes: 3"});

  child.run(
      "CREATE TABLE next (id int PRIMARY KEY, body text); INSERT INTO next SELECT * FROM notes;"
      "DROP TABLE notes; ALTER TABLE next RENAME TO notes");
  CHECK(child.scan() == Lines{"notes: gap"});
  child.application("DELETE FROM notes WHERE id = 3");
  CHECK(child.scan() == Lines{"notes: 3"});
}

TEST_CASE("a script tells whether it changed replicated rows", "[recovery]") {
  Child child(GENERATE(Engine::sqlite, Engine::postgres));
  CHECK(child.run("UPDATE notes SET body = 'uno'"));
  CHECK_FALSE(child.run("INSERT INTO audit SELECT id FROM notes; DELETE FROM notes WHERE id = 9"));
  CHECK_FALSE(child.run("ALTER TABLE notes DROP COLUMN spare; ALTER TABLE notes ADD more int DEFAULT 1"));
  CHECK(child.run(child.office.either("hq", "DELETE FROM notes", "TRUNCATE notes")));
  CHECK(child.run("DROP TABLE notes; CREATE TABLE notes (id int PRIMARY KEY, body text)"));
}

TEST_CASE("a script that fails or would leave its transaction changes nothing", "[recovery]") {
  Child child(GENERATE(Engine::sqlite, Engine::postgres));
  for (const char* ending :
       {"COMMIT; SELECT * FROM absent", "ROLLBACK", "VACUUM", "ATTACH 'other.db' AS other",
        "PRAGMA synchronous = OFF", "INSERT INTO notes VALUES (1, 'again', NULL)", "DROP TABLE notes",
        "SELECT 'unfinished"}) {
    INFO(ending);
    CHECK_FALSE(
        child.refusal_of(std::string("INSERT INTO notes VALUES (2, 'two', NULL); ") + ending).empty());
    CHECK(child.application.rows("SELECT id FROM notes") == Lines{"1"});
  }
  CHECK_THAT(child.refusal_of("DELETE FROM absent"), says("absent"));
  CHECK_FALSE(child.database->record("ran"));
  CHECK(child.scan().empty());
}

TEST_CASE("nothing of a script's session outlasts it", "[recovery]") {
  Child child(GENERATE(Engine::sqlite, Engine::postgres));
  const auto script = "CREATE TEMP TABLE notes (id int);" +
                      child.office.either("hq", "PRAGMA foreign_keys = ON", "SET bytea_output = escape");
  child.run(script);
  CHECK(child.database->record("ran") == script);
  child.run("INSERT INTO notes (id) VALUES (2)");
  CHECK(child.scan() == Lines{"notes: 2"});
}

TEST_CASE("a script for SQLite may define triggers and switch foreign keys on", "[recovery]") {
  Child child(Engine::sqlite);
  child.run(R"(
      CREATE TABLE remarks (note REFERENCES notes ON DELETE CASCADE);
      CREATE TRIGGER remark AFTER INSERT ON notes BEGIN
        INSERT INTO remarks VALUES (new.id); INSERT INTO audit VALUES (CASE WHEN 1 THEN new.id END);
      END;
      INSERT INTO notes (id) VALUES (2), (3), (4);
      DELETE FROM notes WHERE id = 2;
      PRAGMA foreign_keys = ON;
      DELETE FROM notes WHERE id = 3;
      PRAGMA user_version = 7)");
  CHECK(child.application.rows("SELECT * FROM remarks") == Lines{"2", "4"});
  CHECK(child.application.number("PRAGMA user_version") == 7);
}

}  // namespace
}  // namespace packmule::test
