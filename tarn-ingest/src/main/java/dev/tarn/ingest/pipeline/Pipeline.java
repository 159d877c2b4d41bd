package dev.tarn.ingest.pipeline;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.format.Formats;
import dev.tarn.ingest.option.OptionValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A file that holds a run's sources and options.
 *
 * @param notices what the user should know about how it was read
 */
public record Pipeline(List<String> sources, OptionValues options, List<String> notices) {
  private static final int MAX_BYTES = 64 << 20;
  private static final Pattern JSON_START =
      Pattern.compile("\\s*+(//.*+\\s*+){0,50}\\{\\s*(\"|//)");
  private static final Pattern LINE_START =
      Pattern.compile("(?m)^[- \\u00a0]*+([\\w/-]++:\\u00a0)?");

  /**
   * Reads YAML, or a pipeline that StreamSets exported.
   *
   * @param environment gives the variables that YAML names as <code>${env:NAME}</code>
   */
  public static Pipeline read(Path file, Function<String, Optional<String>> environment) {
    JsonNode root;
    try {
      if (Files.size(file) > MAX_BYTES) {
        throw invalid(file, "it is larger than 64 MiB");
      }
      String text = withoutPasting(Formats.readText(file));
      ObjectMapper mapper =
          JSON_START.matcher(text).lookingAt()
              ? JsonMapper.builder()
                  .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
                  .build()
              : new YAMLMapper();
      root = mapper.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION).readTree(text);
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the line, which may hold a password.
      throw invalid(
          file,
          "it is not valid YAML or JSON near line "
              + (e.getLocation() == null ? 1 : e.getLocation().getLineNr())
              + " ("
              + e.getOriginalMessage()
                  .lines()
                  .filter(line -> !line.startsWith(" ") && !line.isBlank())
                  .collect(joining(": "))
              + ")");
    } catch (IOException e) {
      throw invalid(
          file, Files.exists(file) ? String.valueOf(e.getMessage()) : "there is no such file");
    }
    if (!root.isObject()) {
      throw invalid(file, "it must list options, one a line, such as table: orders");
    }
    return root.has("pipelineConfig") || root.has("stages")
        ? StreamSetsExport.read(file, root)
        : new YamlPipeline(file, environment).read(root);
  }

  /**
   * Undoes what copying from a page adds: a code fence, and no-break spaces around a line's key.
   */
  private static String withoutPasting(String text) {
    return LINE_START
        .matcher(text.replaceAll("\\A(\\s*)```.*|```\\s*\\z", "$1"))
        .replaceAll(start -> start.group().replace('\u00a0', ' '));
  }

  static TarnException invalid(Path file, String reason) {
    return new TarnException(
        ErrorCode.INVALID_INPUT, "Cannot use the pipeline %s: %s", file, reason);
  }
}
