package dev.tarn.ingest.source;

import static java.util.Objects.requireNonNull;

import dev.tarn.ingest.format.Formats;
import dev.tarn.ingest.option.ReadOptions;
import dev.tarn.ingest.record.Notices;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the data files in a folder, in the order in which a log's parts are numbered. */
final class FileListing {
  private static final Set<String> DATA =
      Set.of(
          "", "csv", "tsv", "psv", "txt", "json", "jsonl", "ndjson", "log", "sdc", "parquet",
          "avro");
  private static final Pattern UNFINISHED =
      Pattern.compile("(?i).*(\\.(tmp|part|partial|crdownload|inprogress|crc)|~)");
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private FileListing() {}

  static List<Path> list(Path folder, ReadOptions options, Notices notices) throws IOException {
    List<Path> files = new ArrayList<>();
    try (Stream<Path> entries = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : entries.filter(Files::isRegularFile).toList()) {
        String name = file.getFileName().toString();
        if (isHidden(folder.relativize(file)) || UNFINISHED.matcher(name).matches()) {
          continue;
        }
        if (options.format().isPresent()
            || (DATA.contains(Formats.extension(name)) && !name.startsWith("README"))) {
          files.add(file);
        } else {
          notices.say(
              "Skipping " + file + ", which is not named like a data file; name it to read it.");
        }
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    Map<Path, String> keys = new HashMap<>();
    files.forEach(file -> keys.put(file, sortKey(file)));
    files.sort(
        Comparator.comparing((Path file) -> requireNonNull(keys.get(file)))
            .thenComparing(Path::compareTo));
    return files;
  }

  private static boolean isHidden(Path relative) {
    for (Path part : relative) {
      if (part.toString().startsWith(".")
          || part.toString().startsWith("_")
          || part.toString().startsWith("~$")) {
        return true;
      }
    }
    return false;
  }

  /** Puts each number's length before it, so that part-2 comes before part-10. */
  private static String sortKey(Path file) {
    return NUMBER
        .matcher(file.toString())
        .replaceAll(
            number -> {
              String digits = number.group().replaceFirst("^0+", "");
              return String.format(Locale.ROOT, "%03d%s", digits.length(), digits);
            });
  }
}
