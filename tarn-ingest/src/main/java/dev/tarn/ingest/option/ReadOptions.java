package dev.tarn.ingest.option;

import dev.tarn.ingest.record.DateOrder;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;

/**
 * How to read a file. What is empty, or 0, is worked out from the file.
 *
 * @param columns the names for a CSV file that has no header
 */
public record ReadOptions(
    Optional<FileFormat> format,
    Optional<Charset> encoding,
    char separator,
    int headerLine,
    List<String> columns,
    char decimalMark,
    Optional<DateOrder> dateOrder,
    int firstYear) {

  private enum DecimalSeparator {
    POINT,
    COMMA
  }

  static ReadOptions from(OptionValues values) {
    return new ReadOptions(
        values.choice(Option.FORMAT, FileFormat.class),
        values.text(Option.ENCODING).map(ReadOptions::charset),
        values.text(Option.SEPARATOR).map(ReadOptions::separator).orElse('\0'),
        values.number(Option.HEADER_LINE, 1, 0),
        values
            .text(Option.COLUMNS)
            .map(v -> OptionValues.names(Option.COLUMNS, v))
            .orElse(List.of()),
        values
            .choice(Option.DECIMAL_SEPARATOR, DecimalSeparator.class)
            .map(mark -> mark == DecimalSeparator.POINT ? '.' : ',')
            .orElse('\0'),
        values.choice(Option.DATE_ORDER, DateOrder.class),
        values.number(Option.FIRST_YEAR, 100, 0));
  }

  /** These options for a record that Tarn stored: UTF-8, and for CSV a header on the first line. */
  public ReadOptions forStored(FileFormat stored) {
    return new ReadOptions(
        Optional.of(stored),
        Optional.empty(),
        separator,
        1,
        List.of(),
        decimalMark,
        dateOrder,
        firstYear);
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw OptionValues.invalid(Option.ENCODING, name, "a name such as UTF-8 or windows-1251");
    }
  }

  private static char separator(String value) {
    if (value.equalsIgnoreCase("tab") || value.equals("\\t")) {
      return '\t';
    }
    if (!value.matches("[\\x01-\\x7f&&[^\"\r\n]]")) {
      throw OptionValues.invalid(Option.SEPARATOR, value, "one ASCII character, or tab");
    }
    return value.charAt(0);
  }
}
