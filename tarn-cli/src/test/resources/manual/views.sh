setup() {
  sql "CREATE TABLE sales (country STRING, sold_at TIMESTAMP, quantity INT, price DECIMAL(9,2));
    INSERT INTO sales VALUES ('Ireland', '2026-01-02 03:04:05', 2, 2.50)"
}
