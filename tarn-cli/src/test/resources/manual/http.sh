setup() {
  sql "CREATE TABLE orders (id BIGINT PRIMARY KEY, region STRING, amount DECIMAL(9,2));
    INSERT INTO orders VALUES (7, 'north', -30)"
  commits orders 40
  sql 'UPDATE orders SET amount = 12.50'
  # One good change and one bad one.
  printf '{"op": "c", "after": {"id": 8, "region": "south", "amount": %s}}\n' 1 1e20 | gzip >changes.json.gz
}

curl() {
  local arguments=("${@/localhost:8470/127.0.0.1:$HTTP_PORT}")
  arguments=("${arguments[@]/#tarn/tarn:$TARN_PASSWORD}")
  command curl -sS --fail-with-body --noproxy '*' "${arguments[@]/\?from=/?follow=false\&from=}"
}
