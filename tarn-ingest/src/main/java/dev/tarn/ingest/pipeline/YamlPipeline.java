package dev.tarn.ingest.pipeline;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.core.table.Names;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads Tarn's own pipeline file, whose keys are the command line's options. */
final class YamlPipeline {
  private static final String VERSION = "1";
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{env:(\\w+)}");

  private final Path file;
  private final Function<String, Optional<String>> environment;

  YamlPipeline(Path file, Function<String, Optional<String>> environment) {
    this.file = file;
    this.environment = environment;
  }

  Pipeline read(JsonNode root) {
    List<String> sources = new ArrayList<>();
    OptionValues options = new OptionValues();
    for (Map.Entry<String, JsonNode> entry : root.properties()) {
      String key = Names.fold(entry.getKey()).replace('_', '-');
      JsonNode value = entry.getValue();
      if (key.equals("source") || key.equals("sources")) {
        texts(key, value).stream().map(this::source).forEach(sources::add);
      } else if (key.equals("version")) {
        if (!value.asText().equals(VERSION)) {
          throw Pipeline.invalid(
              file,
              "it has version " + value.asText() + ", and this release reads version " + VERSION);
        }
      } else {
        Option option = option(key);
        List<String> values = texts(key, value).stream().map(text -> expand(text, false)).toList();
        boolean names =
            option == Option.COLUMNS
                || (option == Option.PRIMARY_KEY
                    && value.isArray()
                    && values.stream().noneMatch(name -> name.contains("=")));
        options.set(
            option,
            (names && !values.isEmpty() ? List.of(String.join(",", values)) : values)
                .toArray(String[]::new));
      }
    }
    return new Pipeline(sources, options, List.of());
  }

  private Option option(String key) {
    return Stream.of(Option.values())
        .filter(
            option ->
                option.key().equals(key)
                    || (option.isRepeatable() && key.equals(option.key() + "s")))
        .findFirst()
        .orElseThrow(
            () ->
                Pipeline.invalid(
                    file,
                    "there is no option "
                        + key
                        + ". The keys are source, "
                        + Stream.of(Option.values()).map(Option::key).collect(joining(", "))));
  }

  /** One value, a list of them, or a map whose entries stand for {@code NAME=VALUE}. */
  private List<String> texts(String key, JsonNode value) {
    if (value.isObject()) {
      return value.properties().stream()
          .map(entry -> entry.getKey() + "=" + String.join(",", texts(key, entry.getValue())))
          .toList();
    }
    if (value.isArray()) {
      return value.valueStream().flatMap(item -> texts(key, item).stream()).toList();
    }
    return value.isNull() ? List.of() : List.of(value.asText());
  }

  /** A relative path starts at the pipeline's folder, so that the file works from anywhere. */
  private String source(String text) {
    String source = expand(text, text.contains("://"));
    return source.equals("-") || source.contains("://")
        ? source
        : file.resolveSibling(source).toString();
  }

  private String expand(String text, boolean inUrl) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            variable -> {
              String value =
                  environment
                      .apply(variable.group(1))
                      .orElseThrow(
                          () ->
                              Pipeline.invalid(
                                  file,
                                  "it needs the environment variable "
                                      + variable.group(1)
                                      + ", which is not set"));
              boolean credential = inUrl && variable.end() <= text.lastIndexOf('@');
              return Matcher.quoteReplacement(
                  credential
                      ? URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20")
                      : value);
            });
  }
}
