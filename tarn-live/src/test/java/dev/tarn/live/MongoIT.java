package dev.tarn.live;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import dev.tarn.live.url.SourceUrl;
import dev.tarn.live.url.Tls;
import dev.tarn.servers.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MongoIT {
  @TempDir Path folder;
  @TempDir Path serverFolder;

  @Test
  void aMirrorThatIsKilledWhileTheSourceChangesEndsUpEqualToIt() throws Exception {
    try (Tarn tarn = new Tarn(folder);
        ServerProcess server = new ServerProcess(serverFolder);
        MongoClient client = start(server)) {
      String url = url(server) + "&authSource=admin";
      MongoCollection<Document> items = client.getDatabase("shop").getCollection("items");
      items.insertMany(
          IntStream.range(0, 50)
              .mapToObj(
                  id ->
                      Document.parse("{_id: " + id + ", name: 'zoë', n: 0, addr: {city: 'Oslo'}}"))
              .toList());

      MongoCollection<Document> ticks = client.getDatabase("shop").getCollection("ticks");
      AtomicBoolean busy = new AtomicBoolean(true);
      CompletableFuture<Long> writer =
          CompletableFuture.supplyAsync(() -> insertWhile(busy, ticks));

      try (Tarn.Run run = tarn.start("ingest", url, "--create", "--follow")) {
        tarn.await(run, "SELECT count(*) = 50 FROM items");
        busy.set(false);
        long inserted = writer.join();
        tarn.await(run, "SELECT max(_id) = " + inserted + " FROM ticks");
        assertThat(tarn.rows("SELECT count(*) FROM ticks")).containsExactly("" + inserted);
        items.updateMany(
            Filters.lt("_id", 20),
            Updates.combine(Updates.inc("n", 1), Updates.set("addr.city", "Bergen")));
        tarn.await(run, "SELECT sum(n) > 0 FROM items");
        items.deleteMany(Filters.gt("_id", 40));
      }
      items.updateMany(Filters.gt("_id", 10), Updates.unset("name"));
      items.replaceOne(Filters.eq("_id", 1), new Document("added", true));
      tarn.expect(0, "ingest", url, "--create");
      assertThat(tarn.expect(0, "ingest", url, "--create")).contains("Applied 0 changes");

      List<String> expected = new ArrayList<>();
      for (Document item : items.find()) {
        expected.add(
            Stream.of("_id", "name", "n", "addr.city", "added")
                .map(
                    path ->
                        String.valueOf(
                            item.getEmbedded(List.of(path.split("\\.", -1)), Object.class)))
                .collect(joining("|")));
      }
      assertThat(tarn.rows("SELECT _id, name, n, addr ->> 'city', added FROM items"))
          .hasSize(41)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  private static String url(ServerProcess server) {
    return Logins.url("mongodb", server.port(), "shop", server.folder());
  }

  /** Starts a server that takes only TLS, and has a user who may only read. */
  private static MongoClient start(ServerProcess server) throws Exception {
    Logins.certify(server.folder(), "server");

    Files.setPosixFilePermissions(
        Files.writeString(server.folder().resolve("members"), "sharedSecret"),
        PosixFilePermissions.fromString("rw-------"));
    try (MongoClient first = connect(server, "")) {
      server.start(
          Logins.words(
              ServerProcess.installed("mongodb/bin/mongod")
                  + " --bind_ip 127.0.0.1 --port "
                  + server.port()
                  + " --dbpath . --replSet rs0 --nounixsocket --keyFile members --tlsMode requireTLS --tlsCertificateKeyFile server.both"
                  + " --tlsCAFile server.pem --tlsAllowConnectionsWithoutCertificates"),
          () -> becomePrimary(first, server.port()));
      first
          .getDatabase("admin")
          .runCommand(Document.parse("{createUser: 'root', pwd: 'root', roles: ['root']}"));
    }
    MongoClient root = connect(server, "root:root@");
    root.getDatabase("admin")
        .runCommand(
            Document.parse(
                "{createUser: 'app', pwd: '"
                    + Logins.PASSWORD
                    + "', roles: [{role: 'read', db: 'shop'}]}"));
    return root;
  }

  private static MongoClient connect(ServerProcess server, String user) {
    SSLContext trust = Tls.of(SourceUrl.parse(url(server))).context().orElseThrow();
    return MongoClients.create(
        MongoClientSettings.builder()
            .applyConnectionString(
                new ConnectionString(
                    "mongodb://" + user + "127.0.0.1:" + server.port() + "/?directConnection=true"))
            .applyToSslSettings(ssl -> ssl.enabled(true).context(trust))
            .build());
  }

  /** Keeps changes coming across the end of the snapshot. */
  private static long insertWhile(AtomicBoolean busy, MongoCollection<Document> ticks) {
    long count = 0;
    while (busy.get()) {
      ticks.insertOne(new Document("_id", ++count));
      // Paces the load; nothing waits on it.
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
    }
    return count;
  }

  private static Document becomePrimary(MongoClient client, int port) {
    Document hello = client.getDatabase("admin").runCommand(new Document("hello", 1));
    if (!hello.containsKey("setName")) {
      client
          .getDatabase("admin")
          .runCommand(
              Document.parse(
                  "{replSetInitiate: {_id: 'rs0', members: [{_id: 0, host: '127.0.0.1:"
                      + port
                      + "'}]}}"));
    }
    if (!hello.getBoolean("isWritablePrimary")) {
      throw new IllegalStateException("not yet primary");
    }
    return hello;
  }
}
