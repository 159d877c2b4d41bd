package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dates whose years have two digits, and other terse spellings. */
class ShortDatesTest extends WarehouseTest {
  private Summary create(String options, String values) {
    return warehouse.csv(
        "--table t --create " + options, "id;d\n1;" + values.replace(" & ", "\n2;") + "\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          3/4/26 & 3/14/99     | ''                       | 1999-03-14 2026-03-04
          04.03.26 & 13.03.26  | ''                       | 2026-03-04 2026-03-13
          4-Mar-26 & 04 MAR 87 | ''                       | 1987-03-04 2026-03-04
          04MAR2026 & 2026年3月5日 | ''                    | 2026-03-04 2026-03-05
          20260304T130500      | ''                       | 2026-03-04 13:05:00
          4-MAR-26 01.05.00.5 PM | ''                     | 2026-03-04 13:05:00.5
          Mar 4, 26            | ''                       | 2026-03-04
          03/04/26 & 13/04/99  | ''                       | 1999-04-13 2026-04-03
          26-03-04             | --date-order year-first  | 2026-03-04
          03/04/26             | --date-order month-first | 2026-03-04
          4-Mar-45 & 4-Mar-26  | --first-year 1920        | 1926-03-04 1945-03-04
          12-10-11 & 12-34-56  | ''                       | 12-10-11 12-34-56
          1.2.10 & 3.4.11      | ''                       | 1.2.10 3.4.11
          """)
  void theColumnOrAnOptionSettlesThem(String values, String options, String expected) {
    assertThat(create(options, values).errors()).isZero();

    assertThat(String.join(" ", warehouse.query("t", "SELECT d FROM t"))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "03/04/26, --date-order",
    "26/03/04 & 26/03/14, year-first",
    "4-Mar-45, --first-year"
  })
  void whatIsInDoubtStopsTheRunBeforeATableIsMade(String values, String option) {
    assertThatThrownBy(() -> create("", values))
        .hasMessageContaining(option)
        .hasMessageContaining("line 2");

    assertThat(warehouse.store().tables()).isEmpty();
  }

  @Test
  void aCenturyThatWasAssumedIsCounted() {
    assertThat(create("", "4-Mar-26").warnings().keySet())
        .singleElement()
        .asString()
        .contains("1969 to 2029");
  }
}
