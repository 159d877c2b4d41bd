setup() {
  mkdir exports
  printf 'country,sold_at,amount\nIreland,2026-01-02 03:04:05,2.50\n' >exports/january.csv
}
