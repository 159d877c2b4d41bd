package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Debezium gives a key change as a delete and an insert, which may leave out a large value. */
class KeyChangeTest extends WarehouseTest {
  private static final String DEBEZIUM = "--table docs --change-log-format debezium";
  private static final String INSERT = "{'op':'c','after':{'id':1,'n':5,'body':'long'}}\n";
  private static final String MOVE =
      """
      {'op':'d','before':{'id':1}}
      {'op':'c','after':{'id':2,'n':6,'body':'__debezium_unavailable_value'}}
      """;

  @BeforeEach
  void createDocs() {
    warehouse.create("docs", "id INT KEY; n INT; body STRING");
  }

  @Test
  void theValueMovesWithTheRowHoweverOftenTheLogIsReplayed() {
    for (String log : List.of(INSERT + MOVE, MOVE, INSERT + MOVE)) {
      warehouse.json(DEBEZIUM, log);

      assertThat(warehouse.rows("docs")).containsExactly("2|6|long");
      assertThat(warehouse.errors()).isEmpty();
    }
  }

  @Test
  void aValueThatWasNeverStoredIsARecordErrorAndNotNull() {
    warehouse.json(
        DEBEZIUM,
        "{'op':'c','after':{'id':9}}\n"
            + MOVE
            + "{'op':'u','after':{'id':8,'body':'__debezium_unavailable_value'}}");

    assertThat(warehouse.rows("docs")).containsExactly("9|NULL|NULL");
    assertThat(warehouse.errorCodes()).containsExactly("3 VALUE_UNAVAILABLE", "4 KEY_NOT_FOUND");
    assertThat(warehouse.errors().get(0).message()).contains("The log has lost");
  }

  @Test
  void anInsertThatDoesNotFitStillRemovesTheOldKey() {
    warehouse.json(DEBEZIUM, INSERT + MOVE.replace("6", "'six'"));

    assertThat(warehouse.rows("docs")).isEmpty();
    assertThat(warehouse.errorCodes()).containsExactly("3 INVALID_VALUE");
  }
}
