package dev.tarn.ingest.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.table.TableName;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.EpochUnit;
import dev.tarn.ingest.option.IngestOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineTest {
  @TempDir Path folder;

  private Pipeline read(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("pipeline"), text);
    return Pipeline.read(
        file, name -> Optional.ofNullable(Map.of("SECRET", "p@ss w", "DB", "shop").get(name)));
  }

  @Test
  void whatCopyingFromAPageAddsIsIgnored() throws IOException {
    String export =
        "// nightly\n{\"stages\": [{\"stageName\": \"a_KuduDTarget\", \"configuration\": [{\"name\": \"tableName\", \"value\": \"t\"},]}]}";
    for (String text : List.of("```yaml\ntable:\u00a0t\n```\n", "```json\n" + export + "\n```")) {
      assertThat(IngestOptions.from(read(text).options()).table()).contains("t");
    }
  }

  @Test
  void yamlHasTheCommandLinesOptions() throws IOException {
    Pipeline pipeline =
        read(
            """
            \uFEFFversion: 1
            source: [logs, 'postgres://me:${env:SECRET}@db/${env:DB}']
            table: ${env:DB}.${record:value('/t')}
            create: yes
            primary-key: [a, b]
            map:
              /info/title: label
            required-fields: /id
            time-unit: {at: millis}
            """);
    IngestOptions options = IngestOptions.from(pipeline.options());

    assertThat(pipeline.sources())
        .containsExactly(folder.resolve("logs").toString(), "postgres://me:p%40ss%20w@db/shop");
    assertThat(options.table()).contains("shop.${record:value('/t')}");
    assertThat(options.create()).isTrue();
    assertThat(options.primaryKey(TableName.of("t"))).contains(List.of("a", "b"));
    assertThat(options.mappings()).hasToString("{label=/info/title}");
    assertThat(options.requiredFields()).hasToString("[/id]");
    assertThat(options.timeUnit("AT")).contains(EpochUnit.MILLIS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          tabel: t => no option tabel
          version: 2 => version 2
          table: ${env:UNSET} => variable UNSET
          source: "postgres://me:hunter2@db => not valid YAML
          just words => must list options
          """)
  void saysWhatIsWrongAndShowsNoSecret(String text, String message) {
    assertThatThrownBy(() -> read(text))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aStreamSetsExportGivesItsKuduDestination() throws IOException {
    Pipeline pipeline =
        read(
            """
            {"pipelineConfig": {"configuration": [{"name": "constants", "value": [{"key": "DB", "value": "shop"}]}], "stages": [
              {"instanceName": "MySQLBinaryLog_01", "stageName": "com_streamsets_pipeline_stage_origin_mysql_MysqlDSource"},
              {"instanceName": "Kudu_01", "stageName": "com_streamsets_pipeline_stage_destination_kudu_KuduDTarget", "configuration": [
                {"name": "kuduConfigBean.connection.kuduMaster", "value": "kudu:7051"},
                {"name": "kuduConfigBean.connection.numWorkers", "value": 3},
                {"name": "kuduConfigBean.tableNameTemplate", "value": "impala::${DB}.parts"},
                {"name": "kuduConfigBean.fieldMappingConfigs", "value": [{"field": "/Data/id", "columnName": "id"}, {}]},
                {"name": "kuduConfigBean.defaultOperation", "value": null},
                {"name": "kuduConfigBean.changeLogFormat", "value": "MySQLBinLog"},
                {"name": "kuduConfigBean.consistencyMode", "value": "COMMIT_WAIT"},
                {"name": "stageOnRecordError", "value": "STOP_PIPELINE"},
                {"name": "stageRecordPreconditions", "value": ["${true}"]}]}]}}
            """);
    IngestOptions options = IngestOptions.from(pipeline.options());

    assertThat(options.table()).contains("impala::shop.parts");
    assertThat(options.mappings()).hasToString("{id=/Data/id}");
    assertThat(options.changeLogFormat()).isEqualTo(ChangeLogFormat.MYSQL_BINLOG);
    assertThat(options.onRecordError()).isEqualTo(IngestOptions.OnRecordError.STOP);
    assertThat(options.onUnsupported()).isEqualTo(IngestOptions.OnUnsupported.DISCARD);
    assertThat(options.workerThreads()).isEqualTo(3);
    assertThat(options.preconditions()).containsExactly("${true}");
    assertThat(String.join("\n", pipeline.notices()))
        .contains("not carried over: MySQLBinaryLog_01", "kudu:7051");
  }
}
