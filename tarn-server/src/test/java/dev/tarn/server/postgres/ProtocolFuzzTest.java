package dev.tarn.server.postgres;

import static dev.tarn.server.postgres.RawClient.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.server.postgres.RawClient.Reply;
import dev.tarn.server.postgres.type.PgType;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damaged conversations get an error or a closed connection, and never a fault or a hang. */
class ProtocolFuzzTest {
  private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 600);
  private static final short NONE = 0;
  private static final short ONE = 1;
  private static final List<String> STATEMENTS =
      List.of(
          "SELECT $1",
          "INSERT INTO t VALUES ($1)",
          "BEGIN READ ONLY",
          "ROLLBACK TO a",
          "ROLLBACK",
          "SHOW ALL",
          "SET TIME ZONE 'UTC'",
          "DECLARE c CURSOR WITH HOLD FOR SELECT $1",
          "FETCH 2 IN c",
          "CLOSE ALL",
          "COPY t FROM STDIN (FORMAT csv, HEADER)",
          "COPY t FROM STDIN BINARY",
          "COPY t TO STDOUT",
          "SELECT pg_catalog.format_type(23, -1), '{1}'::oid[], CAST('t' AS regclass), version()",
          "");

  @TempDir static Path folder;
  private static WireServer server;

  @BeforeAll
  static void start() throws SQLException {
    server = new WireServer(folder);
    try (Connection connection = server.connect()) {
      WireServer.run(connection, "CREATE TABLE t (a STRING)");
    }
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @AfterEach
  void theServerHoldsNothingAndStillAnswers() throws SQLException {
    await().atMost(Duration.ofMinutes(1)).until(() -> server.server().connections() == 0);
    try (Connection connection = server.connect()) {
      assertThat(WireServer.run(connection, "SELECT 1")).containsExactly("1");
    }
  }

  @Test
  void beforeLogin() throws IOException {
    Random random = new Random(1);
    byte[] opening = message('p', "SCRAM-SHA-256", 9, "n,,n=,r=x".getBytes(UTF_8));
    for (int round = 0; round < ROUNDS / 3; round++) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      for (byte[] part : List.of(RawClient.startup(), opening, message('Q', "SELECT 4242"))) {
        bytes.writeBytes(random.nextBoolean() ? part : damaged(part, 0, random));
      }
      try (RawClient client = new RawClient(server)) {
        assertThat(client.finish(bytes.toByteArray()))
            .as("round " + round)
            .doesNotContain("XX000", "server_version");
      }
    }
  }

  @Test
  void afterLogin() throws Exception {
    Random random = new Random(2);
    RawClient client = new RawClient(server).logIn();
    int answered = 0;
    for (int round = 0; round < ROUNDS; round++) {
      try {
        for (byte[] part : conversation(random)) {
          client.send(random.nextInt(8) == 0 ? damaged(part, 5, random) : part);
        }
        // Whatever state that left, this ends it and asks for a reply that can be told apart.
        for (byte[] part :
            List.of(
                message('c'), message('S'), message('Q', "ROLLBACK"), message('Q', "SHOW geqo"))) {
          client.send(part);
        }
        for (Reply reply = client.read();
            reply.type() != 'T' || !reply.body().contains("geqo");
            reply = client.read()) {
          assertThat(reply.body()).as("round " + round).doesNotContain("XX000");
        }
        answered++;
      } catch (EOFException | java.net.SocketException fatal) {
        client.close();
        client = new RawClient(server).logIn();
      }
    }
    client.close();
    assertThat(answered).isGreaterThan(ROUNDS / 2);
  }

  @Test
  void aClaimedLengthReservesNothing() throws Exception {
    List<RawClient> clients = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      clients.add(new RawClient(server).logIn());
      clients
          .get(i)
          .send(
              ByteBuffer.allocate(6)
                  .put((byte) "Qd".charAt(i % 2))
                  .putInt(Integer.MAX_VALUE)
                  .array());
    }
    assertThat(clients.get(0).read().body()).contains("54000");
    for (RawClient client : clients) {
      client.close();
    }
  }

  @Test
  void aClientThatDoesNotReadIsCutOffAtTheTimeLimit() throws Exception {
    try (RawClient client = new RawClient(server).logIn()) {
      client.send(
          message(
              'Q',
              "SET statement_timeout = 1500; SELECT repeat('x', 1000) FROM range(1000000000000)"));
      await().atMost(Duration.ofMinutes(1)).until(() -> server.server().connections() == 0);
      // Only what the sockets' buffers hold was ever computed and sent.
      assertThat(client.finish(new byte[0]).length()).isLessThan(64 << 20);
    }
  }

  private static List<byte[]> conversation(Random random) {
    String sql = STATEMENTS.get(random.nextInt(STATEMENTS.size()));
    if (random.nextInt(4) == 0) {
      sql = sql.substring(0, random.nextInt(sql.length() + 1));
    }
    byte[] value = new byte[new int[] {0, 1, 2, 4, 8, 10, 12, 16, 28}[random.nextInt(9)]];
    for (int i = 0; i < value.length; i++) {
      value[i] =
          (byte)
              (random.nextBoolean()
                  ? 0
                  : random.nextBoolean()
                      ? random.nextInt()
                      : "1{},\"\\-".charAt(random.nextInt(7)));
    }
    if (!sql.contains("$1") && random.nextBoolean()) {
      return List.of(message('Q', sql), message('d', value));
    }
    PgType type = List.of(PgType.values()).get(random.nextInt(PgType.values().length));
    int oid = random.nextInt(4) == 0 ? type.arrayOid() : type.oid();
    short format = (short) random.nextInt(2);
    return List.of(
        message('P', "", sql, ONE, oid),
        message('D', "S"),
        message(
            'B',
            "",
            "",
            ONE,
            format,
            ONE,
            value.length,
            value,
            ONE,
            random.nextBoolean() ? ONE : NONE),
        message('D', "P"),
        message('E', "", random.nextInt(3)),
        message('d', value));
  }

  /** Changes a few bytes from {@code first} on. */
  private static byte[] damaged(byte[] message, int first, Random random) {
    byte[] bytes = message.clone();
    for (int i = random.nextInt(3); i >= 0 && bytes.length > first; i--) {
      bytes[first + random.nextInt(bytes.length - first)] =
          (byte) new int[] {0, 0x7f, 0xff, random.nextInt()}[random.nextInt(4)];
    }
    return bytes;
  }
}
