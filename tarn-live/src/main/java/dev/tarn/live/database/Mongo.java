package dev.tarn.live.database;

import static java.util.stream.Collectors.joining;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoNodeIsRecoveringException;
import com.mongodb.MongoNotPrimaryException;
import com.mongodb.MongoSecurityException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import dev.tarn.core.table.Names;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.live.database.Database.Purpose;
import dev.tarn.live.url.SourceUrl;
import dev.tarn.live.url.Tls;
import io.debezium.connector.mongodb.ResumeTokens;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/** A MongoDB replica set, through a change stream. Nothing is kept on the server. */
public final class Mongo implements Database {
  private final SourceUrl url;
  private final LiveContext context;
  private final String connection;
  private final Tls tls;
  private final Optional<Path> trustStore;
  private @Nullable MongoClient client;
  private String replicaSet = "";

  public Mongo(SourceUrl url, LiveContext context) {
    this.url = url;
    this.context = context;
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put(
        "serverSelectionTimeoutMS", Long.toString(context.options().adminTimeout().toMillis()));
    this.tls = Tls.of(url);
    this.trustStore = tls.writeStore();
    if (tls.isOn()) {
      settings.put("tls", "true");
      settings.put("tlsAllowInvalidHostnames", Boolean.toString(tls.mode() == Tls.Mode.VERIFY_CA));
    }
    settings.putAll(Tls.otherSettings(url));
    this.connection =
        "mongodb://"
            + (url.user().isEmpty() ? "" : encode(url.user()) + ":" + encode(url.password()) + "@")
            + url.hosts()
            + "/"
            + encode(url.path())
            + settings.entrySet().stream()
                .map(s -> s.getKey() + "=" + encode(s.getValue()))
                .collect(joining("&", "?", ""));
  }

  @Override
  public String connector() {
    return "mongodb";
  }

  @Override
  public Map<String, Columns> tables() throws ConnectionLost {
    return ask(
        database -> {
          replicaSet = database.runCommand(new Document("hello", 1)).get("setName", "");
          if (replicaSet.isEmpty()) {
            throw Database.refusal(
                url, "it is not a replica set: start it with --replSet rs0, and run rs.initiate()");
          }
          Map<String, Columns> tables = new TreeMap<>();
          for (Document collection : database.listCollections()) {
            String name = collection.getString("name");
            if (collection.getString("type").equals("collection")
                && !name.startsWith("system.")
                && context.options().include().matches(url.path(), name)) {
              // A collection that is dropped and made again gives no event, but has a new
              // identifier.
              tables.put(
                  url.path() + "." + name,
                  new Columns(Set.of(collection.get("info", Document.class).toJson()), Set.of()));
            }
          }
          return tables;
        });
  }

  @Override
  public Map<String, String> prepare(
      Purpose purpose, String name, Path folder, Set<String> tables, Set<String> selected) {
    Map<String, String> settings = new HashMap<>();
    trustStore.ifPresent(
        store -> {
          settings.put("mongodb.ssl.enabled", "true");
          settings.put(
              "mongodb.ssl.invalid.hostname.allowed",
              Boolean.toString(tls.mode() == Tls.Mode.VERIFY_CA));
          settings.put("mongodb.ssl.truststore", store.toString());
          settings.put("mongodb.ssl.truststore.password", Tls.STORE_PASSWORD);
        });
    settings.putAll(
        Map.of(
            "connector.class",
            "io.debezium.connector.mongodb.MongoDbConnector",
            "mongodb.connection.string",
            url.settings().containsKey("replicaSet")
                ? connection
                : connection + "&replicaSet=" + encode(replicaSet),
            "capture.scope",
            "database",
            "capture.target",
            url.path(),
            "capture.mode",
            "change_streams_update_full",
            "collection.include.list",
            Database.patterns(selected),
            "cursor.max.await.time.ms",
            "200",
            "heartbeat.interval.ms",
            "200"));
    return settings;
  }

  @Override
  public String now() throws ConnectionLost {
    Document lastWrite =
        ask(database -> database.runCommand(new Document("hello", 1)))
            .get("lastWrite", Document.class);
    return HexFormat.of()
        .toHexDigits(
            lastWrite.get("opTime", Document.class).get("ts", BsonTimestamp.class).getValue());
  }

  /** A resume token starts with a type byte and the time of its event. */
  @Override
  public String coordinate(Map<String, ?> offset) {
    String token =
        ResumeTokens.fromBase64(String.valueOf(offset.get("resume_token")))
            .getString("_data")
            .getValue();
    return Names.fold(token.substring(2, 18));
  }

  /** A snapshot is not of one moment, and every document has a key, so every change is applied. */
  @Override
  public String coordinateOfChange(SourceRecord change) {
    return "";
  }

  @Override
  public Optional<Map<String, ?>> offsetAfter(SourceRecord record) {
    return record.sourceOffset().get("resume_token") == null
        ? Optional.empty()
        : Optional.of(offsetAfterSnapshot(record.sourceOffset()));
  }

  @Override
  public Map<String, ?> offsetAfterSnapshot(Map<String, ?> offset) {
    Map<String, ?> place = new TreeMap<>(offset);
    place.keySet().retainAll(Set.of("sec", "ord", "resume_token"));
    return place;
  }

  @Override
  public void close() {
    if (client != null) {
      client.close();
    }
    trustStore.ifPresent(Tls::removeStore);
  }

  private <T> T ask(Function<MongoDatabase, T> question) throws ConnectionLost {
    try {
      if (client == null) {
        MongoClientSettings.Builder settings =
            MongoClientSettings.builder().applyConnectionString(new ConnectionString(connection));
        tls.context().ifPresent(trust -> settings.applyToSslSettings(ssl -> ssl.context(trust)));
        client = MongoClients.create(settings.build());
      }
      return question.apply(client.getDatabase(url.path()));
    } catch (MongoNodeIsRecoveringException | MongoNotPrimaryException e) {
      throw new ConnectionLost(url.describe(e), e);
    } catch (MongoSecurityException | MongoCommandException | IllegalArgumentException e) {
      throw Database.denied(url, e);
    } catch (MongoException e) {
      throw new ConnectionLost(url.describe(e), e);
    }
  }

  private static String encode(String part) {
    return URLEncoder.encode(part, StandardCharsets.UTF_8).replace("+", "%20");
  }
}
