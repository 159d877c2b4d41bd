setup() {
  orders
  commits orders 14
  echo 'CREATE TABLE loaded AS FROM orders' >load.sql
  echo 'FROM orders' >report.sql
  printf 'CREATE TABLE stock (qty SMALLINT);\n\nINSERT INTO stock VALUES (40000);\n' >stock.sql
}

# The table is younger than the page's moment.
sql() { tarn sql -e "${1//2026-01-01 00:00:00Z/2100-01-01 00:00:00Z}"; }
