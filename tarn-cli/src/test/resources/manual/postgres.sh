psql() { PGPASSWORD=$TARN_PASSWORD command psql "${@/#5433/$PG_PORT}" -c 'SHOW TABLES'; }
