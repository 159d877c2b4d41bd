package dev.tarn.ingest.pipeline;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the Kudu destination of a pipeline that StreamSets Data Collector exported. */
final class StreamSetsExport {
  private static final Map<String, Option> PLAIN =
      Map.of(
          "tableName", Option.TABLE,
          "tableNameTemplate", Option.TABLE,
          "defaultOperation", Option.DEFAULT_OPERATION,
          "consistencyMode", Option.EXTERNAL_CONSISTENCY,
          "mutationBufferSpace", Option.MUTATION_BUFFER_SPACE,
          "numWorkers", Option.MAX_WORKER_THREADS,
          "operationTimeout", Option.OPERATION_TIMEOUT,
          "adminOperationTimeout", Option.ADMIN_OPERATION_TIMEOUT,
          "stageRequiredFields", Option.REQUIRED_FIELD,
          "stageRecordPreconditions", Option.PRECONDITION);
  private static final Map<String, String> CHOICES =
      Map.of(
          "MSSQL", "sql-server",
          "OracleCDC", "oracle-cdc",
          "MySQLBinLog", "mysql-binlog",
          "MongoDBOpLog", "mongodb-oplog",
          "SEND_TO_ERROR", "error",
          "USE_DEFAULT", "default",
          "TO_ERROR", "error",
          "STOP_PIPELINE", "stop");

  private final Map<String, String> parameters = new LinkedHashMap<>();
  private final List<String> notices = new ArrayList<>();
  // StreamSets' own default, for an export that is older than the setting.
  private final OptionValues options =
      new OptionValues().set(Option.UNSUPPORTED_OPERATION, "discard");

  private StreamSetsExport() {}

  static Pipeline read(Path file, JsonNode root) {
    JsonNode pipeline = root.has("pipelineConfig") ? root.get("pipelineConfig") : root;
    List<JsonNode> stages = pipeline.path("stages").valueStream().toList();
    List<JsonNode> destinations =
        stages.stream()
            .filter(stage -> stage.path("stageName").asText().endsWith("_KuduDTarget"))
            .toList();
    if (destinations.size() != 1) {
      throw Pipeline.invalid(
          file,
          "it has "
              + destinations.size()
              + " Kudu destinations, and Tarn reads an export with exactly one");
    }
    StreamSetsExport export = new StreamSetsExport();
    export.readParameters(pipeline);
    for (JsonNode setting : destinations.get(0).path("configuration")) {
      String name = setting.path("name").asText();
      export.readSetting(name.substring(name.lastIndexOf('.') + 1), setting.path("value"));
    }
    List<String> others =
        stages.stream()
            .filter(stage -> !destinations.contains(stage))
            .map(stage -> stage.path("instanceName").asText())
            .toList();
    if (!others.isEmpty()) {
      export.notices.add(
          "Only the Kudu destination is read from "
              + file
              + ". These stages are not carried over: "
              + String.join(", ", others)
              + ".");
    }
    return new Pipeline(List.of(), export.options, export.notices);
  }

  private void readParameters(JsonNode pipeline) {
    for (JsonNode setting : pipeline.path("configuration")) {
      if (setting.path("name").asText().equals("constants")) {
        for (JsonNode constant : setting.path("value")) {
          if (!constant.path("key").asText().isEmpty()) {
            parameters.put(constant.path("key").asText(), constant.path("value").asText());
          }
        }
      }
    }
    options.set(
        Option.PARAMETER,
        parameters.entrySet().stream()
            .map(p -> p.getKey() + "=" + p.getValue())
            .toArray(String[]::new));
  }

  private void readSetting(String name, JsonNode value) {
    String text = value.isNull() ? "" : withParameters(value.asText());
    if (text.isEmpty() && !value.isArray()) {
      return;
    }
    switch (name) {
      case "changeLogFormat" ->
          options.set(Option.CHANGE_LOG_FORMAT, CHOICES.getOrDefault(text, text));
      case "unsupportedAction" ->
          options.set(Option.UNSUPPORTED_OPERATION, CHOICES.getOrDefault(text, text));
      case "stageOnRecordError" ->
          options.set(Option.ON_RECORD_ERROR, CHOICES.getOrDefault(text, text));
      case "upsert" ->
          options.set(Option.DEFAULT_OPERATION, value.asBoolean() ? "upsert" : "insert");
      case "kuduMaster" ->
          notices.add("The rows go to the warehouse unless you add --kudu-masters " + text + ".");
      case "fieldMappingConfigs" ->
          options.set(
              Option.MAP,
              value
                  .valueStream()
                  .filter(mapping -> !mapping.path("columnName").asText("").isEmpty())
                  .map(
                      mapping ->
                          mapping.path("field").asText()
                              + "="
                              + mapping.path("columnName").asText())
                  .toArray(String[]::new));
      default -> {
        Option option = PLAIN.get(name);
        if (option != null) {
          options.set(
              option,
              value.isArray()
                  ? value
                      .valueStream()
                      .map(JsonNode::asText)
                      .filter(item -> !item.isBlank())
                      .toArray(String[]::new)
                  : new String[] {text});
        }
      }
    }
  }

  /** Any setting can be just a parameter, and a table name that is one is as good as literal. */
  private String withParameters(String text) {
    return Pattern.compile("\\$\\{(\\w+)}")
        .matcher(text)
        .replaceAll(
            use -> Matcher.quoteReplacement(parameters.getOrDefault(use.group(1), use.group())));
  }
}
