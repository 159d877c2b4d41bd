package dev.tarn.ingest.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.changelog.ChangeLog;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonParser;
import dev.tarn.ingest.record.RecordException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
  private static String evaluate(String text) {
    InputRecord record = new InputRecord();
    byte[] json =
        "{'id': 7, 'price': 0.1, 'name': ' Bolt ', 'none': null, 'a/b': [{'c': true}], 'at': 1767225600000, 'digits': '12'}"
            .replace('\'', '"')
            .getBytes(StandardCharsets.UTF_8);
    new JsonParser(record).parseRecord(json, 0, json.length);
    Expression expression = new Expression(text, Map.of("DB", "shop"));
    List<Object> results = new ArrayList<>();
    new ChangeLog(ChangeLogFormat.NONE, record)
        .decode(change -> results.add(expression.evaluate(change)));
    return String.valueOf(results.get(0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          impala::${DB}.${str:toLower(str:trim(record:value('/name')))} => impala::shop.bolt
          ${record:exists('/none') && !record:exists('/other')} => true
          ${record:value('/none') == NULL and record:valueOrDefault('/none', 5) eq 5} => true
          ${record:value('/price') == 0.1 && record:value('/digits') > 9} => true
          ${record:value("/'a/b'[0]/c") ? record:type('/id') : 'no'} => LONG
          ${record:attributeOrDefault('table', 'none')}_${record:value('/id') % 4} => none_3
          ${str:regExCapture('ab12', '([0-9]+)', 1)}${str:substring('abc', 1, 99)} => 12bc
          ${str:split('a.b', '.')[1]}${str:splitKV('k=v', '&', '=')['k']} => bv
          ${time:extractStringFromDate(time:millisecondsToDateTime(record:value('/at')), 'yyyy_MM')} => 2026_01
          ${math:max(math:abs(-3), math:round(2.4))} => 3
          ${str:length(YYYY())} => 4
          """)
  void evaluates(String text, String expected) {
    assertThat(evaluate(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          ${record:value('/name').length()} => cannot call the Java method length
          ${record:value('/name').bytes} => cannot read the Java property bytes
          ${Math.abs(1)} => no parameter Math
          ${Integer.MAX_VALUE} => no parameter Integer
          ${StringBuilder('a')} => StringBuilder
          ${DB = 'other'} => cannot assign
          ${str:nothing(1)} => no function str:nothing
          ${1 +} => Cannot read the expression
          ${record:value('/name') > 1} => Cannot evaluate
          """)
  void reachesNothingButItsFunctions(String text, String message) {
    assertThatThrownBy(() -> evaluate(text))
        .isInstanceOfAny(TarnException.class, RecordException.class)
        .hasMessageContaining(message);
  }
}
