package dev.tarn.ingest.record;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JsonParserTest {
  private static final ObjectMapper JACKSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final List<String> SCALARS =
      List.of(
          "null",
          "true",
          "false",
          "0",
          "-12",
          "1.50",
          "2e-3",
          "\"\"",
          "\"plain text, longer than a word\"",
          "\"zoë 😀\"",
          "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"",
          "\"\\u00e4\\ud83d\\ude00\"");

  private final Random random = new Random(11);

  private String value(int depth) {
    int size = random.nextInt(4);
    return switch (depth == 0 ? 0 : depth > 3 ? 2 : random.nextInt(4)) {
      case 0 ->
          IntStream.range(0, size)
              .mapToObj(i -> "\"k\\n" + i + "\" : " + value(depth + 1))
              .collect(joining(",\n", "{", " }"));
      case 1 ->
          IntStream.range(0, size).mapToObj(i -> value(depth + 1)).collect(joining(",", "[", "]"));
      default -> SCALARS.get(random.nextInt(SCALARS.size()));
    };
  }

  @Test
  void agreesWithJacksonAndAsksForMoreAtEveryCut() throws IOException {
    InputRecord record = new InputRecord();
    JsonParser parser = new JsonParser(record);
    for (int round = 0; round < 500; round++) {
      byte[] text = (" " + value(0)).getBytes(StandardCharsets.UTF_8);
      for (int cut = 1; cut < text.length; cut++) {
        assertThat(parser.parseRecord(text, 1, cut)).isEqualTo(JsonParser.INCOMPLETE);
      }

      assertThat(parser.parseRecord(text, 1, text.length)).isEqualTo(text.length);
      assertThat(JACKSON.readTree(JsonText.of(record, 0))).isEqualTo(JACKSON.readTree(text));
    }
  }

  @Test
  void takesNoDamagedTextThatJacksonRefusesOrReadsOtherwise() throws IOException {
    InputRecord record = new InputRecord();
    JsonParser parser = new JsonParser(record);
    String damage = "{}[]\",:\\-.0e ntx\n";
    int accepted = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] text = value(0).replace("ë 😀", "e").getBytes(StandardCharsets.UTF_8);
      text[random.nextInt(text.length)] = (byte) damage.charAt(random.nextInt(damage.length()));
      try {
        if (parser.parseRecord(text, 0, text.length) != text.length || !parser.wasStandard()) {
          continue;
        }
      } catch (RecordException refused) {
        continue;
      }
      assertThat(JACKSON.readTree(JsonText.of(record, 0))).isEqualTo(JACKSON.readTree(text));
      accepted++;
    }
    assertThat(accepted).isBetween(1000, 15_000);
  }
}
