package dev.tarn.server.api;

import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.server.http.Exchange;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The ingest options that a client may give in a URL: those that say how to read records. */
final class IngestParameters {
  private static final Set<Option> ALLOWED =
      EnumSet.of(
          Option.TABLE,
          Option.CREATE,
          Option.PRIMARY_KEY,
          Option.FORMAT,
          Option.CHANGE_LOG_FORMAT,
          Option.INCLUDE,
          Option.DEFAULT_OPERATION,
          Option.UNSUPPORTED_OPERATION,
          Option.ON_RECORD_ERROR,
          Option.MAP,
          Option.REQUIRED_FIELD,
          Option.PRECONDITION,
          Option.PARAMETER,
          Option.DECIMAL_MODE,
          Option.TIME_UNIT,
          Option.BIGINT,
          Option.ENCODING,
          Option.SEPARATOR,
          Option.HEADER_LINE,
          Option.COLUMNS,
          Option.DECIMAL_SEPARATOR,
          Option.DATE_ORDER);

  private IngestParameters() {}

  static OptionValues of(Exchange exchange) {
    Map<String, List<String>> given =
        exchange.parameters(ALLOWED.stream().map(Option::key).toList()).values();
    OptionValues values = new OptionValues();
    for (Option option : ALLOWED) {
      List<String> texts = given.get(option.key());
      if (texts != null) {
        boolean bareSwitch = option.isSwitch() && String.join("", texts).isEmpty();
        values.set(option, bareSwitch ? new String[] {"true"} : texts.toArray(String[]::new));
      }
    }
    return values;
  }

  /** The part of a pipeline's options that also holds for its error records. */
  static OptionValues readingRules(OptionValues pipeline) {
    OptionValues values = new OptionValues();
    for (Option option : ALLOWED) {
      boolean kept = option != Option.TABLE && option != Option.ON_RECORD_ERROR;
      if (kept && !pipeline.all(option).isEmpty()) {
        values.set(option, pipeline.all(option).toArray(String[]::new));
      }
    }
    return values;
  }
}
