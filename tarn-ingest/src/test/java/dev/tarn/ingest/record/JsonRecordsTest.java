package dev.tarn.ingest.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class JsonRecordsTest {
  private static final List<String> SCALARS =
      List.of(
          "1",
          "-12.5e3",
          "12345678901234567",
          "null",
          "true",
          "false",
          "''",
          "'a'",
          "'a:b,]}'",
          "'zoë'",
          "'q\\'\\\\'",
          "'\\u00e9\\n'",
          "NaN");
  private static final List<String> RARITIES =
      List.of("01", "1.", "-", "nul", "'open", "'\\x'", "{}", "[1]", "1 ", "1,", "'a\tb'", "");
  private static final List<String> FORMS =
      List.of(
          "{'a':#,'b':{'c':#,'d':[#,#]},'e':'fixed \\'text\\'','f':true,'g':#}",
          "{'a':#,'b':null,'é\\u0041':#}",
          "{ 'a' : # ,\r\n 'a': [ ], 'g' : #\n}");

  /** The record as JSON with the ways to reach a field, or why it was refused. */
  private static String outcome(InputRecord record, IntSupplier parse, IntSupplier lineBreaks) {
    try {
      int end = parse.getAsInt();
      return end == JsonParser.INCOMPLETE
          ? "incomplete"
          : List.of(
                  end,
                  lineBreaks.getAsInt(),
                  JsonText.of(record, 0),
                  record.rawText(),
                  record.field(0, G),
                  record.field(record.field(0, B), C))
              .toString();
    } catch (RecordException e) {
      return e.getMessage();
    }
  }

  private static final Name B = Name.of("b");
  private static final Name C = Name.of("c");
  private static final Name G = Name.of("g");

  @Test
  void aRecordThatMatchesATemplateIsWhatTheParserAloneMakesOfIt() {
    Random random = new Random(7);
    InputRecord plain = new InputRecord();
    InputRecord learned = new InputRecord();
    JsonParser parser = new JsonParser(plain);
    JsonRecords records = new JsonRecords(learned);
    int matched = 0;
    for (int i = 0; i < 20_000; i++) {
      String json =
          Pattern.compile("#")
              .matcher(FORMS.get(random.nextInt(FORMS.size())))
              .replaceAll(
                  hole -> {
                    List<String> values = random.nextInt(100) == 0 ? RARITIES : SCALARS;
                    return Matcher.quoteReplacement(values.get(random.nextInt(values.size())));
                  });
      byte[] text = ("  " + json.replace('\'', '"') + "\n{}").getBytes(StandardCharsets.UTF_8);
      int limit = random.nextInt(20) == 0 ? 2 + random.nextInt(text.length - 2) : text.length;

      String actual = outcome(learned, () -> records.parse(text, 2, limit), records::lineBreaks);

      assertThat(actual)
          .as(json)
          .isEqualTo(outcome(plain, () -> parser.parseRecord(text, 2, limit), parser::lineBreaks));
      if (actual.startsWith("[") && learned.templateOf(0) != null) {
        matched++;
        assertThat(records.wasAscii() && !Words.isAscii(text, 0, text.length)).as(json).isFalse();
        // Decoders change records, which must not reach the next one.
        int node = 1 + random.nextInt(learned.nodeCount() - 1);
        switch (random.nextInt(4)) {
          case 0 -> learned.setText(node, NodeKind.STRING, "changed");
          case 1 -> learned.setKind(node, NodeKind.NULL);
          case 2 -> {
            learned.setName(1, G);
            assertThat(learned.field(0, G)).isOne();
          }
          default -> {}
        }
      }
    }
    assertThat(matched).isGreaterThan(10_000);
  }
}
