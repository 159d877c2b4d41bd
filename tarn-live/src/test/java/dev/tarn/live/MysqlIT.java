package dev.tarn.live;

class MysqlIT extends MariadbIT {
  @Override
  void startServer() throws Exception {
    String program = Server.installed("mysql/bin/mysqld") + " " + commonOptions();
    server.prepare(program + " --initialize-insecure");
    launch(program + " --mysqlx=OFF --gtid-mode=ON --enforce-gtid-consistency=ON");
  }

  @Override
  String scheme() {
    return "mysql";
  }
}
