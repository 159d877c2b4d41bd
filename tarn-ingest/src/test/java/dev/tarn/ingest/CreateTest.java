package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class CreateTest extends WarehouseTest {
  @Test
  void typesHoldEveryValueOfEveryFile() {
    String early = "1,007,1.5,2026-01-01,true,1,17850.0,2.0,1,+4712345678,2026-01-01T00:00:00Z,\n";
    warehouse.ingest(
        "--table t --create",
        warehouse.write(
            "a.csv",
            "code,zip,price,at,ok,huge,customer,amount,exact,phone,instant,blank\n"
                + early.repeat(5000)),
        warehouse.write(
            "b.csv",
            """
            Code,ZIP,price,at,ok,huge,customer,amount,exact,phone,instant,blank
            C5,123,2,2026-01-01 10:00,FALSE,99999999999999999999,,3.0,0.12345678901234567891,1,2026-01-01 02:00:00+02,
            """));

    assertThat(warehouse.columns("t"))
        .isEqualTo(
            "code STRING; zip STRING; price DOUBLE; at TIMESTAMP; ok BOOLEAN; huge DECIMAL(38,0); customer BIGINT; amount DOUBLE;"
                + " exact DECIMAL(38,20); phone STRING; instant TIMESTAMPTZ; blank STRING");
    assertThat(warehouse.errors()).isEmpty();
    assertThat(warehouse.notices()).contains("code is STRING because of values such as \"C5\".");
    assertThat(warehouse.query("t", "SELECT DISTINCT code, zip, t.at, customer, phone FROM t"))
        .containsExactly(
            "1|007|2026-01-01 00:00:00|17850|+4712345678", "C5|123|2026-01-01 10:00:00|NULL|1");
  }

  @Test
  void jsonKeepsItsStringsAndItsNesting() {
    warehouse.json(
        "--table shop.t --create --primary-key ID --map /meta/by=author",
        """
        {'id': 1, 'digits': '12', 'day': '2026-03-04', 'tags': [1, 2], 'meta': {'by': 'a'}, 'mixed': 1, 'sdc.operation.type': 1}
        {'id': 2, 'digits': '13', 'day': null, 'tags': [], 'meta': 5, 'mixed': 'x', 'late': 1.5}
        """);

    assertThat(warehouse.columns("shop.t"))
        .isEqualTo(
            "id BIGINT KEY; digits STRING; day DATE; tags BIGINT[]; meta JSON; mixed STRING; author STRING; late DOUBLE");
    assertThat(warehouse.rows("shop.t"))
        .containsExactly(
            "1|12|2026-03-04|[1, 2]|{\"by\":\"a\"}|1|a|NULL", "2|13|NULL|[]|5|x|NULL|1.5");
  }

  @Test
  void columnsAreAddedAndWidenedOnlyAsTheValuesNeed() {
    warehouse.create("t", "id INT KEY; qty SMALLINT; unit_price DECIMAL(4,2)");
    warehouse.csv("--table t", "id,qty,unit_price\n1,1,1.5\n");

    warehouse.csv("--table t --create", "id,qty,Unit Price,note\n2,70000,1234.5,new\n");

    assertThat(warehouse.columns("t"))
        .isEqualTo("id INT KEY; qty INT; unit_price DECIMAL(6,2); note STRING");
    assertThat(warehouse.rows("t")).containsExactly("1|1|1.50|NULL", "2|70000|1234.50|new");
  }

  @Test
  void aKeyThatTheRecordsLackCreatesNothing() {
    assertThatThrownBy(() -> warehouse.csv("--table t --create --primary-key nr", "id\n1\n"))
        .hasMessageContaining("cannot be nr");
    assertThat(warehouse.store().tables()).isEmpty();
  }
}
