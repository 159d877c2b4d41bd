package dev.tarn.ingest;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.source.LiveSources;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;

/** The rules for which sources and options go together. */
public final class Usage {
  private static final List<Option> NOT_FOR_POSTS =
      List.of(
          Option.FOLLOW,
          Option.FROM_START,
          Option.REPLAY_ERRORS,
          Option.SNAPSHOT,
          Option.DROP_SLOT,
          Option.KUDU_MASTERS);

  private Usage() {}

  /** Fails with {@link ErrorCode#INVALID_OPTION} if the run makes no sense. Opens nothing. */
  public static void check(List<String> sources, OptionValues values, Path warehouse) {
    IngestOptions options = IngestOptions.from(values);
    if (options.replayErrors()) {
      require(
          options.onRecordError() != IngestOptions.OnRecordError.STOP,
          "--replay-errors tries every record, so it cannot stop at one.");
      return;
    }
    require(!sources.isEmpty(), "Name a source: a file, a folder, a URL, or - for standard input.");
    List<String> schemes =
        sources.stream().flatMap(name -> LiveSources.scheme(name).stream()).toList();
    schemes.forEach(Usage::checkScheme);
    require(schemes.isEmpty() || sources.size() == 1, "A URL must be a run's only source.");
    for (String name : schemes.isEmpty() ? sources : List.<String>of()) {
      require(
          !holds(name, warehouse),
          "The folder "
              + name
              + " holds the warehouse: name the files in it, or keep the warehouse elsewhere with -w.");
    }
    checkTarget(options, schemes.stream().anyMatch(LiveSources.DATABASES::contains));
  }

  static void checkPost(OptionValues values) {
    for (Option option : NOT_FOR_POSTS) {
      require(values.all(option).isEmpty(), "Posted records cannot have " + option.flag() + ".");
    }
    checkTarget(IngestOptions.from(values), false);
  }

  private static void checkScheme(String scheme) {
    if (!scheme.equals(LiveSources.KAFKA) && !LiveSources.DATABASES.contains(scheme)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "Tarn cannot read from a %s:// URL, only from postgres, mysql, mariadb, mongodb, sqlserver and kafka: capture the changes to a file or a topic, and name its --change-log-format",
          scheme);
    }
  }

  private static void checkTarget(IngestOptions options, boolean database) {
    require(
        database || (!options.dropSlot() && options.snapshot().isEmpty()),
        "--snapshot and --drop-slot need a database's URL.");
    require(
        database
            || options.table().isPresent()
            || options.changeLogFormat() != ChangeLogFormat.NONE,
        "Name a table with --table, or a log that names its own with --change-log-format.");
    require(
        options.primaryKeys().isEmpty() || options.create(),
        "--primary-key gives a new table its key, so it needs --create.");
    require(
        options.client().masters().isEmpty() || !options.create(),
        "--kudu-masters writes to tables that exist: make them with CREATE TABLE ... STORED AS KUDU, and leave out --create.");
  }

  private static boolean holds(String name, Path warehouse) {
    try {
      return !name.isEmpty()
          && warehouse
              .toAbsolutePath()
              .normalize()
              .startsWith(Path.of(name).toAbsolutePath().normalize());
    } catch (InvalidPathException reportedWhenOpened) {
      return false;
    }
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new TarnException(ErrorCode.INVALID_OPTION, "%s", problem);
    }
  }
}
