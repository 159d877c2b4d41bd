package dev.tarn.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.servers.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaIT {
  @TempDir static Path serverFolder;
  private static ServerProcess server;
  private static Map<String, Object> client;

  private static int securePort;

  @TempDir Path folder;
  private Tarn tarn;

  @BeforeEach
  void open() {
    tarn = new Tarn(folder);
  }

  @AfterEach
  void close() {
    tarn.close();
  }

  @BeforeAll
  static void startBroker() throws Exception {
    server = new ServerProcess(serverFolder);
    client =
        Map.of("bootstrap.servers", "127.0.0.1:" + server.port(), "enable.metrics.push", false);
    int controller = ServerProcess.freePort();
    securePort = ServerProcess.freePort();
    Logins.certify(serverFolder, "server");

    Files.writeString(
        serverFolder.resolve("broker.properties"),
        """
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@127.0.0.1:CONTROLLER_PORT
        controller.listener.names=CONTROLLER
        listeners=PLAINTEXT://127.0.0.1:BROKER_PORT,CONTROLLER://127.0.0.1:CONTROLLER_PORT,SASL_SSL://127.0.0.1:SECURE_PORT
        listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
        ssl.keystore.type=PEM
        ssl.keystore.location=server.both
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_ssl.plain.sasl.jaas.config=\
        org.apache.kafka.common.security.plain.PlainLoginModule required user_app="PASSWORD";
        log.dirs=data
        transaction.state.log.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        """
            .replace("CONTROLLER_PORT", "" + controller)
            .replace("SECURE_PORT", "" + securePort)
            .replace("PASSWORD", Logins.PASSWORD)
            .replace("BROKER_PORT", "" + server.port()));
    Files.writeString(
        serverFolder.resolve("options"),
        "-XX:TieredStopAtLevel=1 -Xmx1g -cp \"" + System.getProperty("java.class.path") + "\"");
    String java = System.getProperty("java.home") + "/bin/java @options ";
    server.prepare(
        Logins.words(
            java
                + "kafka.tools.StorageTool format -t dGFybi10ZXN0LWNsdXN0ZQ -c broker.properties"));
    server.start(
        Logins.words(java + "kafka.Kafka broker.properties"),
        () -> {
          try (Admin admin = Admin.create(client)) {
            return admin
                .createTopics(
                    Stream.of("events", "log", "csv")
                        .map(name -> new NewTopic(name, name.equals("events") ? 3 : 1, (short) 1))
                        .toList())
                .all()
                .get();
          }
        });
  }

  @AfterAll
  static void stopBroker() {
    server.close();
  }

  private static String url(String topic) {
    return topic.equals("log")
        ? Logins.url("kafka", securePort, topic, serverFolder)
        : "kafka://127.0.0.1:" + server.port() + "/" + topic;
  }

  private static KafkaProducer<String, String> producer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(client);
    all.putAll(settings);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  private static void send(
      KafkaProducer<String, String> producer, String topic, String key, String value) {
    producer.send(new ProducerRecord<>(topic, key, value)).isDone();
  }

  private static void sendEvents(
      KafkaProducer<String, String> producer, int from, int to, boolean commit) {
    producer.beginTransaction();
    IntStream.range(from, to).forEach(n -> send(producer, "events", "k" + n, "{\"n\": " + n + "}"));
    producer.flush();
    if (commit) {
      producer.commitTransaction();
    } else {
      producer.abortTransaction();
    }
  }

  @Test
  void eachCommittedMessageIsAppliedOnceAcrossAKill() throws Exception {
    try (KafkaProducer<String, String> producer = producer(Map.of("transactional.id", "test"))) {
      producer.initTransactions();
      sendEvents(producer, 0, 1000, true);
      try (Tarn.Run run =
          tarn.start("ingest", url("events"), "--table", "events", "--create", "--follow")) {
        tarn.await(run, "SELECT count(*) = 1000 FROM events");
        sendEvents(producer, 0, 10, false);
        sendEvents(producer, 1000, 20_000, true);
      }
      sendEvents(producer, 20_000, 21_000, true);
      sendEvents(producer, 0, 10, false);
    }
    tarn.expect(0, "ingest", url("events"), "--table", "events");

    assertThat(tarn.rows("SELECT count(*), count(DISTINCT n) FROM events"))
        .containsExactly("21000|21000");
  }

  @Test
  void aDebeziumTopicMakesItsTablesAndCsvMessagesFillOne() throws Exception {
    try (KafkaProducer<String, String> producer = producer(Map.of())) {
      for (String line :
          Files.readAllLines(
              Path.of(
                  "../tarn-ingest/src/test/resources/captures/postgres/events-schemas.jsonl"))) {
        JsonNode event = new ObjectMapper().readTree(line);
        Function<String, String> part =
            name -> event.get(name).isNull() ? null : event.get(name).toString();
        send(producer, "log", part.apply("key"), part.apply("value"));
      }
      send(producer, "csv", null, "7,a\n8,b");
      send(producer, "csv", null, "x,c");
    }

    tarn.expect(0, "ingest", url("log"), "--change-log-format", "debezium", "--create");
    assertThat(tarn.expect(0, "ingest", url("log"), "--change-log-format", "debezium"))
        .contains("Applied 0 changes");
    assertThat(
            tarn.expect(
                3,
                "ingest",
                url("csv"),
                "--table",
                "scratch",
                "--format",
                "csv",
                "--columns",
                "id,name"))
        .contains("/csv#0, line 1");

    assertThat(tarn.rows("SELECT id, amt, length(big) FROM items"))
        .containsExactly("3|99.90|2200", "4|null|null");
    assertThat(tarn.rows("FROM scratch")).containsExactly("2|kept", "7|a", "8|b");
    assertThat(tarn.expect(1, "ingest", url("missing"), "--table", "scratch"))
        .contains("no topic missing");
    assertThat(
            tarn.expect(
                1, "ingest", url("log").replace("hunter2", "hunter3"), "--table", "scratch"))
        .contains("Authentication failed")
        .doesNotContain("hunter3");
  }
}
