package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.store.ErrorLog.ErrorRecord;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A log table shows an error record that is applied twice, or not at all. */
class ReplayTest extends WarehouseTest {
  private static final String PICKY =
      "--table events --precondition ${record:value('/id') % 2 == 0}";

  private Path file;

  @BeforeEach
  void setOddRecordsAside() {
    warehouse.create("events", "id INT");
    file = warehouse.write("a.csv", "id\n1\n2\n3\nx\n5\n");
    warehouse.ingest(PICKY, file);
  }

  @Test
  void aReplayThatDiesBeforeItRemovesItsRecordsDoesNotApplyThemTwice() {
    List<ErrorRecord> before = warehouse.store().errors().records();
    warehouse.ingestion("--replay-errors").replayErrors();
    // What a kill after the commit leaves: the old records, and then the one that failed again.
    List<ErrorRecord> failedAgain = warehouse.store().errors().records();
    warehouse.store().errors().add(before);
    warehouse.store().errors().add(failedAgain);

    warehouse.ingestion("--replay-errors").replayErrors();

    assertThat(warehouse.rows("events")).containsExactly("1", "2", "3", "5");
    assertThat(warehouse.errorCodes()).containsExactly("5 INVALID_VALUE");
  }

  @Test
  void oneRecordCanBeReplayedAloneAndTheOthersLater() {
    warehouse.ingestion("").replayErrors(error -> error.line() == 4);
    assertThat(warehouse.rows("events")).containsExactly("2", "3");

    warehouse.ingestion("").replayErrors();
    assertThat(warehouse.rows("events")).containsExactly("1", "2", "3", "5");
  }

  @Test
  void readingFromTheStartRemovesTheErrorsOfRecordsThatNowGoIn() {
    warehouse.ingest("--table events --from-start", file);

    assertThat(warehouse.errorCodes()).containsExactly("5 INVALID_VALUE");
    assertThat(warehouse.ingest("--table events", file).changes()).isZero();
  }

  @Test
  void theErrorsOfAnEarlierFileOfTheSameNameStay() {
    warehouse.write("a.csv", "id\n7\n");
    warehouse.ingest("--table events --from-start", file);

    assertThat(warehouse.errors()).hasSize(4);
  }
}
