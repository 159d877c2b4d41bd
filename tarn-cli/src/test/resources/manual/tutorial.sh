# The tutorial runs through the real launcher, with its server on free ports.
tarn() {
  if [ "$1" = serve ]; then serve "$@"; else "$CHECKOUT/tarn" "$@"; fi
}

# Stops the server once a dashboard sees a commit that the source made meanwhile.
serve() {
  "$CHECKOUT/tarn" "$@" --pg-port 0 --http-port 0 >served 2>&1 &
  server=$!
  trap 'kill $server; wait $server; cat served' EXIT
  psql "$SOURCE" -c "INSERT INTO orders VALUES (0, 'west', 7, '2026-01-01')"
  until [ "$(dashboard)" = 7.00 ]; do
    kill -0 $server
    [ $SECONDS -lt 180 ]
    sleep 0.5
  done
}

dashboard() {
  local url
  url=$(grep -o 'postgres://tarn@.*' served) &&
    PGPASSWORD=$TARN_PASSWORD psql "$url" -Atc "SELECT sum(amount) FROM orders WHERE region = 'west'"
}
