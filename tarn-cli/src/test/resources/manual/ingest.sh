setup() {
  mkdir exports events landing
  printf 'id,quantity\n1,2\n' >exports/january.csv
  echo '{"op": "c", "source": {"schema": "public", "table": "items"}, "after": {"id": 1}}' >events/1.jsonl
  gzip <events/1.jsonl >log.jsonl.gz
  echo '{"Type": "INSERT", "Database": "shop", "Table": "parts", "Data": {"part_no": 1}}' >landing/1.jsonl
  echo '{"header": {"stageCreator": "cdc", "sourceId": "1", "values": {"oracle.cdc.table": "PARTS"}},' \
    '"value": {"type": "MAP", "sqpath": "", "value":' \
    '{"id": {"type": "INTEGER", "value": "2"}, "qty": {"type": "INTEGER", "value": "5"}}}}' >redo.sdc
  sql "CREATE TABLE sales (id INT PRIMARY KEY); CREATE TABLE parts (id INT PRIMARY KEY);
    CREATE SCHEMA shop; CREATE TABLE shop.parts (id INT PRIMARY KEY, qty INT)"
}
