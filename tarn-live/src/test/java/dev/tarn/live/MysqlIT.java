package dev.tarn.live;

import dev.tarn.servers.ServerProcess;

class MysqlIT extends MariadbIT {
  @Override
  void startServer() throws Exception {
    server = new ServerProcess(serverFolder);
    String program = ServerProcess.installed("mysql/bin/mysqld") + " " + commonOptions();
    server.prepare(Logins.words(program + " --initialize-insecure"));
    launch(program + " --mysqlx=OFF --gtid-mode=ON --enforce-gtid-consistency=ON");
  }

  @Override
  String scheme() {
    return "mysql";
  }
}
