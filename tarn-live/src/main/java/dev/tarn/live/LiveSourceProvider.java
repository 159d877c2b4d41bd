package dev.tarn.live;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.ingest.source.LiveSources;
import dev.tarn.ingest.source.Source;
import dev.tarn.live.database.Database;
import dev.tarn.live.database.Mongo;
import dev.tarn.live.database.Mysql;
import dev.tarn.live.database.Postgres;
import dev.tarn.live.database.SqlServer;
import dev.tarn.live.kafka.KafkaSource;
import dev.tarn.live.mirror.Mirror;
import dev.tarn.live.url.SourceUrl;

/** Opens the source for each kind of URL. */
public final class LiveSourceProvider implements LiveSources {
  @Override
  public Source open(String text, LiveContext context) {
    SourceUrl url = SourceUrl.parse(text);
    if (url.scheme().equals(KAFKA)) {
      return new KafkaSource(url, context);
    }
    Database database = database(url, context);
    try {
      return new Mirror(url, database, context);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  @Override
  public void forget(String text, LiveContext context) {
    SourceUrl url = SourceUrl.parse(text);
    try (Database database = database(url, context)) {
      Mirror.forget(url, database, context);
    }
  }

  private static Database database(SourceUrl url, LiveContext context) {
    if (url.path().isEmpty()) {
      throw new TarnException(
          ErrorCode.INVALID_INPUT,
          "%s names no database: add it, as in %s/shop",
          url,
          url.toString().replaceFirst("/$", ""));
    }
    return switch (url.scheme()) {
      case "postgres" -> new Postgres(url, context);
      case "mysql", "mariadb" -> new Mysql(url, context);
      case "mongodb" -> new Mongo(url, context);
      case "sqlserver" -> new SqlServer(url, context);
      default -> throw new IllegalArgumentException(url.scheme());
    };
  }
}
