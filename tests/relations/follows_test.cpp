// Rows that go with the rows that they follow.
#include "tests/relations/firm.hpp"

namespace packmule::test::relations {

TEST_EACH_PAIR("two customers change rep while the old rep sells to one of them", "[relations]") {
  Firm firm(engines, music_store, sales, {{"ann", "sales=1"}, {"bob", "sales=2"}});
  firm.hq("UPDATE customers SET rep = 2 WHERE id IN (1, 2)");
  firm.rounds({"hq", "bob"}, 1);
  CHECK(firm.ids("bob", "lines") == "100 101 200 201 400 401");
  firm.database("ann")("INSERT INTO invoices VALUES (11, 1, 99); INSERT INTO lines VALUES (110, 11, 6)");
  firm.settle(3);

  CHECK(firm.ids("hq", "invoices") == "10 11 20 30 40 90");
  CHECK(firm.ids("hq", "lines") == "100 101 110 200 201 300 301 400 401");
  CHECK(firm.ids("ann", "lines") == "300 301");
  check_sales(firm, "ann", "1");
  check_sales(firm, "bob", "2");
  CHECK(firm.conflicts().empty());
  check_idle(firm, firm.sites);
}

TEST_EACH_PARENT("a move sends one customer's rows in one batch and nothing to a third child") {
  Firm firm(engines, music_store, sales + sold_tracks,
            {{"ann", "sales=1"}, {"bob", "sales=2"}, {"cat", "sales=3"}});
  firm.hq("UPDATE customers SET rep = 2 WHERE id = 1");
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann") == Lines{"removal customers 1", "removal invoices 10", "removal lines 100",
                                  "removal lines 101", "removal tracks 1"});
  CHECK(firm.mail("bob") == Lines{"insert customers 1", "insert invoices 10", "insert lines 100",
                                  "insert lines 101", "insert tracks 1"});
  CHECK(firm.mail("cat").empty());
  const auto message = firm.must("bob", {"inspect", messages_for(firm, "bob").at(0), "--json"}).out;
  CHECK(json_at(message, "$.pieces[1]") == "missing");
  firm.settle(1);

  firm.hq("DELETE FROM lines WHERE id = 400; UPDATE tracks SET title = 'x'; UPDATE invoices SET total = 1");
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann") == Lines{"update invoices 20", "update invoices 30", "update tracks 2",
                                  "update tracks 3", "update tracks 5"});
  CHECK(firm.mail("cat").empty());
}

TEST_EACH_PARENT("followers come and go by every kind of change to either end of the key") {
  Firm firm(engines, music_store, sales + sold_tracks);
  obey_foreign_keys(firm.hq, false);
  for (const char* change :
       {"UPDATE invoices SET customer = 1 WHERE id = 90", "UPDATE invoices SET customer = NULL WHERE id = 10",
        "UPDATE lines SET invoice = 20 WHERE id = 400", "UPDATE lines SET track = 6 WHERE track = 5",
        "UPDATE customers SET id = 7 WHERE id = 2", "INSERT INTO customers VALUES (2, 1, 'back')",
        "UPDATE customers SET rep = 3 - rep; UPDATE invoices SET total = 5; DELETE FROM lines WHERE id = 201",
        "UPDATE customers SET rep = 1; UPDATE customers SET rep = NULL WHERE id = 3",
        "DELETE FROM invoices WHERE id = 20; INSERT INTO invoices VALUES (20, 3, 0)",
        "DELETE FROM customers"}) {
    INFO(change);
    firm.hq(change);
    firm.rounds({"hq", "ann"}, 1);
    check_sales(firm, "ann", "1");
    firm.check_holds("ann", "tracks", R"(id IN (SELECT track FROM lines JOIN invoices ON invoice = invoices.id
                                                JOIN customers ON customer = customers.id WHERE rep = 1))");
  }
}

TEST_EACH_PARENT("rows follow by a composite key of text which is indexed whole") {
  Firm firm(engines, R"(
    CREATE TABLE shops (land TEXT, code TEXT, rep INT, PRIMARY KEY (land, code));
    CREATE TABLE tills (land TEXT, id INT, shop TEXT, PRIMARY KEY (land, id),
                        FOREIGN KEY (land, shop) REFERENCES shops);
    INSERT INTO shops VALUES ('no', 'ø''1', 1), ('se', 'ø''1', 2), ('no', '', 2);
    INSERT INTO tills VALUES ('no', 1, 'ø''1'), ('se', 2, 'ø''1'), ('no', 3, ''), ('no', 4, NULL))",
            "[tables.shops]\nsubscribe_by = 'rep'\n[tables.tills]\nfollows = 'shops'");
  CHECK(firm.ids("ann", "tills") == "1");
  firm.write("hq", "UPDATE shops SET rep = 3 - rep");
  CHECK(firm.ids("ann", "tills") == "2 3");
  // The primary key would find all the tills of a land.
  CHECK(firm.hq.number(firm.either("hq", "SELECT count(*) FROM sqlite_schema WHERE name",
                                   "SELECT count(*) FROM pg_class WHERE relname") +
                       " LIKE 'packmule_follows%'") == 1);
}

TEST_CASE("a foreign key is followed by the collation of the column referred to", "[relations]") {
  Firm firm({}, R"(
    CREATE TABLE users (id INT PRIMARY KEY, mail TEXT COLLATE NOCASE UNIQUE, rep INT);
    CREATE TABLE posts (id INT PRIMARY KEY, author TEXT REFERENCES users (mail));
    INSERT INTO users VALUES (1, 'ann@x', 1), (2, 'bob@x', 2); INSERT INTO posts VALUES (1, 'ANN@X'), (2, 'Bob@x'))",
            "tables.users.subscribe_by = 'rep'\ntables.posts.follows = 'users'");
  CHECK(firm.ids("ann", "posts") == "1");
  firm.write("hq", "UPDATE users SET rep = 3 - rep");
  CHECK(firm.ids("ann", "posts") == "2");
}

TEST_CASE("partitioned tables in a schema follow and are read by subqueries", "[relations]") {
  Firm firm({Engine::postgres, Engine::postgres}, R"(
    CREATE SCHEMA crm;
    CREATE TABLE crm.users (id uuid PRIMARY KEY, rep int) PARTITION BY HASH (id);
    CREATE TABLE crm.users_all PARTITION OF crm.users FOR VALUES WITH (MODULUS 1, REMAINDER 0);
    CREATE TABLE crm.posts (id int PRIMARY KEY, author uuid REFERENCES crm.users) PARTITION BY RANGE (id);
    CREATE TABLE crm.old_posts PARTITION OF crm.posts FOR VALUES FROM (0) TO (10);
    CREATE TABLE crm.new_posts PARTITION OF crm.posts DEFAULT;
    CREATE TABLE crm.hidden (post int PRIMARY KEY) PARTITION BY RANGE (post);
    CREATE TABLE crm.all_hidden PARTITION OF crm.hidden DEFAULT;
    INSERT INTO crm.users VALUES (md5('a')::uuid, 1), (md5('b')::uuid, 2);
    INSERT INTO crm.posts VALUES (1, md5('a')::uuid), (2, md5('b')::uuid), (12, md5('b')::uuid))",
            R"toml(
    tables."crm.users".subscribe_by = "rep"
    tables."crm.posts" = { follows = "crm.users", where = "id NOT IN (SELECT post FROM crm.hidden)" })toml");
  CHECK(firm.ids("ann", "crm.posts") == "1");
  firm.write("hq", "UPDATE crm.users SET rep = 3 - rep; UPDATE crm.posts SET id = 13 WHERE id = 2");
  CHECK(firm.ids("ann", "crm.posts") == "12 13");
  firm.write("hq", "INSERT INTO crm.all_hidden VALUES (12)");
  CHECK(firm.ids("ann", "crm.posts") == "13");
  firm.write("hq", "TRUNCATE crm.all_hidden");
  CHECK(firm.ids("ann", "crm.posts") == "12 13");
}

TEST_EACH_PARENT("a row follows any of several and must pass its own filter") {
  Firm firm(engines, music_store + R"(
    CREATE TABLE notes (id INT PRIMARY KEY, customer INT REFERENCES customers, low INT, author INT, secret INT);
    INSERT INTO notes VALUES (1, 1, NULL, 9, 0), (2, 4, 15, 9, 0), (3, 4, NULL, 1, 0), (4, 1, 15, 1, 1),
                             (5, 4, 35, 9, 0))",
            sales + R"(
    [tables.notes]
    follows = ["customers", { table = "invoices", on = "invoices.id BETWEEN notes.low AND notes.low + 9" }]
    subscribe_by = "author"
    where = "secret = 0")");
  CHECK(firm.ids("ann", "notes") == "1 2 3");
  firm.write("hq", "UPDATE customers SET rep = 2; UPDATE notes SET secret = 0");
  CHECK(firm.ids("ann", "notes") == "3 4");
  firm.write("hq",
             "UPDATE invoices SET customer = 3 WHERE id = 40; UPDATE customers SET rep = 1 WHERE id = 3");
  CHECK(firm.ids("ann", "notes") == "3 4 5");
}

TEST_EACH_PARENT("a tree moves by its branches and a ring in it belongs to nobody") {
  const std::string follows = GENERATE("'parts'", "{ table = 'parts', on = 'followed.id = parts.within' }");
  Firm firm(engines,
            "CREATE TABLE parts (id INT PRIMARY KEY, within INT REFERENCES parts, rep INT);" +
                with_series(1, 60) +
                "INSERT INTO parts SELECT n, nullif(n - 1, 0), CASE n WHEN 1 THEN 1 END FROM series",
            "[tables.parts]\nsubscribe_by = 'rep'\nfollows = " + follows);
  firm.check_holds("ann", "parts");
  firm.write("hq", "UPDATE parts SET within = 50 WHERE id = 10");
  firm.check_holds("ann", "parts", "id < 10");
  firm.write("hq", "UPDATE parts SET rep = 1 WHERE id = 30");
  firm.check_holds("ann", "parts");
  firm.write("hq", "UPDATE parts SET rep = NULL WHERE id = 30");
  firm.check_holds("ann", "parts", "id < 10");
  firm.write("ann", "INSERT INTO parts VALUES (72, 9, NULL), (71, 72, NULL), (70, 71, NULL)");
  CHECK(firm.ids("hq", "parts WHERE id > 60") == "70 71 72");
  firm.check_holds("ann", "parts", "id NOT BETWEEN 10 AND 60");
}

TEST_EACH_PARENT("the where of a table that follows only itself picks the top rows") {
  Firm firm(engines, R"(
    CREATE TABLE staff (id INT PRIMARY KEY, boss INT REFERENCES staff, title TEXT);
    INSERT INTO staff VALUES (1, NULL, 'chief'), (2, 1, 'sales'), (3, 2, 'rep'), (4, 3, 'aide'), (5, 1, 'it'))",
            "[tables.staff]\nfollows = 'staff'\nwhere = \"title = 'sales'\"", {{"ann", "sales"}});
  CHECK(firm.ids("ann", "staff") == "2 3 4");
  firm.write("hq", "UPDATE staff SET boss = 5 WHERE id = 3");
  CHECK(firm.ids("ann", "staff") == "2");
}

TEST_EACH_PARENT("emptying and refilling a table that is followed moves its followers") {
  Firm firm(engines, R"(
    CREATE TABLE a (id INT PRIMARY KEY, rep INT);
    CREATE TABLE b (id INT PRIMARY KEY, a INT);
    CREATE TABLE c (id INT PRIMARY KEY, b INT);
    INSERT INTO a VALUES (1, 1), (2, 2); INSERT INTO b VALUES (1, 1), (2, 2); INSERT INTO c VALUES (1, 1), (2, 2))",
            R"(tables.a.subscribe_by = "rep"
               tables.b.follows = { table = "a", on = "b.a = a.id" }
               tables.c.follows = { table = "b", on = "b.id = c.b" })");
  const auto empty = firm.either("hq", "DELETE FROM ", "TRUNCATE ");
  firm.write("hq", empty + "a; INSERT INTO a VALUES (1, 2), (2, 1)");
  CHECK(firm.ids("ann", "c") == "2");
  firm.write("hq", empty + "b; INSERT INTO b VALUES (1, 2), (2, 1)");
  CHECK(firm.ids("ann", "c") == "1");
  firm.write("hq", "UPDATE a SET rep = 2");
  CHECK(firm.ids("ann", "b").empty());
  CHECK(firm.ids("ann", "c").empty());
}

TEST_EACH_PARENT("rows change hands through a middle site") {
  Firm firm(engines,
            music_store + "ALTER TABLE customers ADD COLUMN van INT; UPDATE customers SET van = id % 2",
            sales);
  firm.publish("ann", "round", R"(tables.customers.subscribe_by = "van"
                                  tables.invoices.follows = "customers"
                                  tables.lines.follows = "invoices")");
  firm.grow("ann", "van", "round=1");
  CHECK(firm.ids("van", "lines") == "100 101 300 301");
  firm.hq(
      "UPDATE customers SET van = 0 WHERE id = 1; UPDATE customers SET rep = 2 WHERE id = 3;"
      "UPDATE customers SET rep = 1, van = 1 WHERE id = 4");
  firm.rounds({"hq", "ann"}, 1);
  firm.database("van")("INSERT INTO invoices VALUES (11, 1, 99); INSERT INTO lines VALUES (110, 11, 6)");
  firm.settle(3);
  CHECK(firm.ids("van", "lines") == "400 401");
  CHECK(firm.ids("hq", "lines") == "100 101 110 200 201 300 301 400 401");
  check_sales(firm, "ann", "1");

  firm.must("hq", {"unsubscribe", "ann", "sales=1"});
  firm.rounds({"hq", "ann"}, 1);
  firm.database("van")("UPDATE invoices SET total = 1; INSERT INTO lines VALUES (410, 40, 6)");
  firm.settle(3);
  CHECK(firm.conflicts("ann") == Lines{"refused lines", "update_delete invoices"});
  CHECK(firm.ids("van", "lines").empty());
  firm.must("hq", {"subscribe", "ann", "sales=1"});
  firm.settle(3);
  CHECK(firm.ids("van", "lines") == "400 401");
  CHECK(firm.ids("hq", "lines") == "100 101 110 200 201 300 301 400 401");
  CHECK(firm.conflicts().empty());
}

TEST_EACH_PARENT("a child keeps the foreign keys along which its rows follow") {
  const Firm firm(engines, music_store, sales + "[tables.tracks]\nwhere = 'id < 3'");
  Sql ann = firm.database("ann");
  CHECK(tables_referred_to(ann, "invoices") == Lines{"'customers'"});
  CHECK(tables_referred_to(ann, "lines") == Lines{"'invoices'"});
}

TEST_EACH_PARENT("a definition that follows in no one way is refused by name") {
  const Firm firm(engines, music_store + R"(
    CREATE TABLE gifts (id INT PRIMARY KEY, giver INT REFERENCES customers, taker INT REFERENCES customers))",
                  sales, {});
  const Lines before = schema_at(firm, "hq");
  const auto on = [](const std::string& sql) {
    return "[tables.gifts]\nfollows = { table = 'customers', on = '" + sql + "' }";
  };
  for (const auto& [more, words] : std::vector<std::pair<std::string, Words>>{
           {"[tables.gifts]\nfollows = 'customers'", {"gifts", "ambiguous", "gifts.giver", "gifts.taker"}},
           {"follows = 'invoices'", {"circular", "customers follows invoices"}},
           {"[tables.gifts]\nfollows = 'lines'", {"gifts", "no foreign key"}},
           {"[tables.gifts]\nfollows = 'gifts'", {"gifts", "no foreign key"}},
           {"[tables.gifts]\nfollows = 'tracks'", {"tracks", "not in this publication"}},
           {"[tables.gifts]\nfollows = 'nothing'", {"nothing", "no such table"}},
           {"[tables.gifts]\nfollows = []", {"names no table"}},
           {"[tables.gifts]\nfollows = 3", {"follows must be text"}},
           {"[tables.gifts]\nfollows = { on = 'true' }", {"table = "}},
           {on("gifts.nobody = customers.id"), {"gifts", "nobody"}},
           {on("gifts.giver = customers.id + random()"), {"gifts", "clock"}},
           {on("gifts.giver IN (SELECT id FROM tracks)"), {"gifts", "subquery"}},
           {on("true); DROP TABLE tracks; --"), {"gifts", "is wrong"}}}) {
    INFO(more);
    check_outcome(firm.try_publish(sales + more), 1, words);
  }
  CHECK(schema_at(firm, "hq") == before);
}

TEST_EACH_PARENT("a definition may be saved with a byte order mark and CRLF and comments") {
  const Firm firm(engines, music_store,
                  "\xEF\xBB\xBF[tables.Customers] # ours\r\nsubscribe_by = 'REP'\r\n\r\n[tables.invoices]\r\n"
                  "follows = [\r\n\t'CUSTOMERS',\r\n]\r\n[[tables.lines.follows]]\r\ntable = 'Invoices'\r\n"
                  "on = '''\r\n  lines.invoice = invoices.id -- the key\r\n'''");
  check_sales(firm, "ann", "1");
}

TEST_EACH_PARENT("a link with rows that follow cannot be grouped") {
  const Firm firm(engines, music_store, sales);
  check_outcome(firm.attempt("hq", {"link", "ann", "--group", "1"}), 1, {"--group", "follows"});
  check_outcome(firm.attempt("hq", {"invite", "bob", "--subscribe", "sales=2", "--group", "1", "--via",
                                    "drop", "--ticket", "bob.ticket"}),
                1, {"--group", "follows"});
}

TEST_EACH_PARENT("a large move survives passes that are killed") {
  Firm firm(engines, music_store + with_series(1000, 25000) + "INSERT INTO lines SELECT n, 40, 5 FROM series",
            sales);
  for (const int rep : {1, 2}) {
    firm.hq(fmt::format("UPDATE customers SET rep = {} WHERE id = 4", rep));
    for (const char* seconds : {"0.02", "0.04", "0.06", "0.09", "0.13"}) {
      Launch pass = firm.launch("hq", {"run"});
      pass.words.insert(pass.words.begin(), {"timeout", "--signal=KILL", seconds});
      run(pass);
    }
    firm.settle();
    check_sales(firm, "ann", "1");
  }
}

}  // namespace packmule::test::relations
