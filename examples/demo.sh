#!/usr/bin/env bash
# A head office and two branches, in a temporary folder. Usage: demo.sh PATH-TO-PACKMULE
set -euo pipefail
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

say() { printf '\n== %s\n' "$*"; }
packmule() { echo "\$ packmule $*" && "$program" "$@" | sed '/^Next/d'; }
sql() { echo "$1> $2" && sqlite3 "$1" "$2"; }
orders() { sqlite3 "$1" "SELECT '  ' || id || '  ' || region || '  ' || item || ' x ' || qty FROM orders WHERE ${2:-1} ORDER BY id"; }
show() { for db in shop north south; do echo "$db.db:" && orders $db.db; done; }
messages() { echo 'Messages in the folder:' && find drop -type f -printf '  %p (%s bytes)\n' | sort; }
round() { for site in north south hq north south hq; do "$program" -C $site run; done; }

say 'The head office has a database.'
sqlite3 shop.db "
  CREATE TABLE orders (id INTEGER PRIMARY KEY, region TEXT NOT NULL, item TEXT, qty INTEGER);
  INSERT INTO orders VALUES (1, 'north', 'rope', 4), (2, 'south', 'salt', 10), (3, 'north', 'nails', 200), (4, 'west', 'tea', 2);"
orders shop.db

say 'It publishes the orders, split by region, and invites two branches.'
mkdir drop
packmule -C hq init hq shop.db
packmule -C hq publish sales --table orders --subscribe-by region
for branch in north south; do
  packmule -C hq invite $branch --subscribe sales=$branch --via drop --ticket $branch.ticket
  packmule -C $branch join $branch.ticket $branch.db
done

say 'The first load travels as sealed files. Each branch gets only its own rows.'
packmule -C hq run
messages
packmule -C north run
packmule -C south run
show

say 'Everybody writes while apart. Two of the edits are to one value.'
sql north.db "INSERT INTO orders VALUES (101, 'north', 'lamp oil', 6)"
sql shop.db "UPDATE orders SET region = 'south' WHERE id = 3"
sql shop.db "UPDATE orders SET qty = 12 WHERE id = 2"
sql south.db "UPDATE orders SET qty = 11, item = 'sea salt' WHERE id = 2"

say 'Each site runs "packmule run", as cron would. Order 3 changes branch, and the edits to order 2 merge.'
round
show

say 'The value that lost is kept.'
packmule -C hq conflicts
packmule -C hq status

for branch in north south; do diff <(orders shop.db "region = '$branch'") <(orders $branch.db); done
say 'Each branch holds exactly its rows.'
