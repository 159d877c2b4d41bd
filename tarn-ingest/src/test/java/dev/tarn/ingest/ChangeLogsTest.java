package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChangeLogsTest extends WarehouseTest {
  @Test
  void sqlServersAfterImageIsAWholeRowEvenOutOfASpreadsheet() {
    warehouse.create("wide", "id INT KEY; qty INT; own STRING");

    warehouse.csv(
        "--table wide --change-log-format sql-server",
        "__$operation,id,qty\n3.0,1,3\n4.0,1,4\n2E+00,2,5\n");

    assertThat(warehouse.rows("wide")).containsExactly("1|4|NULL", "2|5|NULL");
  }

  @BeforeEach
  void createParts() {
    warehouse.create("parts", "id INT KEY; name STRING; qty INT");
  }

  private void apply(String format, String log) {
    warehouse.json("--change-log-format " + format, log);
  }

  @Test
  void debeziumKeepsUnavailableValuesAcrossAKeyChangeAtAnyBatchSize() {
    apply(
        "debezium --table parts --mutation-buffer-space 1",
        """
        {'op':'c','after':{'id':1,'name':'large','qty':1}}
        {'op':'u','after':{'id':1,'name':'__debezium_unavailable_value','qty':2}}
        {'op':'d','before':{'id':1}}
        null
        {'op':'c','after':{'id':2,'name':'__debezium_unavailable_value','qty':3}}
        {'ts_ms':1}
        {'op':'m','message':{}}
        {'status':'END','id':'1','event_count':3}
        {'op':'u','after':{'id':5,'name':'__debezium_unavailable_value','qty':2}}
        {'id':6}
        """);

    assertThat(warehouse.rows("parts")).containsExactly("2|large|3");
    assertThat(warehouse.errorCodes()).containsExactly("9 KEY_NOT_FOUND", "10 MALFORMED_RECORD");
  }

  @Test
  void debeziumFollowsTheSourceOfEventsThatAreOtherwiseAlike() {
    warehouse.create("spares", "id INT KEY; name STRING; qty INT");
    StringBuilder log = new StringBuilder();
    for (int id = 0; id < 100; id++) {
      String table = id >= 50 && id % 10 == 0 ? "spares" : "parts";
      log.append("{'op':'c','after':{'id':" + id + "},'source':{'table':'" + table + "'}}\n");
    }

    apply("debezium", log.toString());

    assertThat(warehouse.rows("parts")).hasSize(95);
    assertThat(warehouse.rows("spares"))
        .containsExactly(
            "50|NULL|NULL", "60|NULL|NULL", "70|NULL|NULL", "80|NULL|NULL", "90|NULL|NULL");
  }

  @Test
  void debeziumFromKcatAndFlattened() {
    apply(
        "debezium --table parts",
        """
        {'topic':'t','key':'{\\'id\\':1}','payload':'{\\'op\\':\\'c\\',\\'after\\':{\\'id\\':1}}'}
        {'id':2,'name':'flat','__deleted':'false'}
        {'id':3,'__deleted':'false'}
        {'id':3,'__deleted':'true'}
        {'topic':'t','key':{'id':1},'value':{'op':'d','before':null}}
        """);

    assertThat(warehouse.errors()).isEmpty();
    assertThat(warehouse.rows("parts")).containsExactly("2|flat|NULL");
  }

  @Test
  void anExplicitNullBeatsADefault() {
    List<Column> columns =
        List.of(
            Column.required(1, "id", DataType.INT), new Column(2, "qty", DataType.INT, true, 7));
    warehouse
        .store()
        .create(
            TableName.of("t"),
            TableDefinition.of(new TableSchema(columns, List.of("id")), Map.of()));

    apply(
        "debezium --table t",
        "{'op':'c','after':{'id':1,'qty':null}}\n{'op':'c','after':{'id':2}}");

    assertThat(warehouse.rows("t")).containsExactly("1|NULL", "2|7");
  }

  @Test
  void anotherTablesTruncateDoesNotEmptyTheTarget() {
    String log =
        "{'op':'c','after':{'id':1},'source':{'table':'a'}}\n{'op':'t','source':{'table':'b'}}\n";

    apply("debezium --table parts --include a", log);
    assertThat(warehouse.errors()).isEmpty();
    apply("debezium --table parts", log);

    assertThat(warehouse.rows("parts")).hasSize(1);
    assertThat(warehouse.errorCodes()).containsExactly("2 UNSUPPORTED_OPERATION");
  }

  @Test
  void tablesOfOneNameInTwoDatabasesStayApart() {
    apply("maxwell --create", "{'database':'a','table':'t','type':'insert','data':{'id':1}}");
    apply(
        "maxwell --create",
        "{'database':'b','table':'t','type':'insert','data':{'id':2}}\n{'database':'a','table':'t','type':'insert','data':{'id':3}}");

    assertThat(warehouse.rows("t")).containsExactly("1", "3");
    assertThat(warehouse.rows("b.t")).containsExactly("2");
  }

  @Test
  void maxwellMovesKeysAndClearsNullsThatItLeavesOut() {
    apply(
        "maxwell",
        """
        {'database':'shop','table':'parts','type':'table-create'}
        {'database':'shop','table':'parts','type':'insert','data':{'id':1,'name':'a','qty':1}}
        {'database':'shop','table':'parts','type':'update','data':{'id':2,'qty':1},'old':{'id':1,'name':'a'}}
        """);

    assertThat(warehouse.rows("parts")).containsExactly("2|NULL|1");
  }

  @Test
  void canalMakesTypedTablesAndCountsZeroDates() {
    Summary summary =
        warehouse.json(
            "--change-log-format canal --create",
            """
            {'table':'t','type':'INSERT','data':[{'id':'1'}],'pkNames':['id'],'mysqlType':{'id':'bigint(20) unsigned'}}
            {'table':'t','type':'TRUNCATE','isDdl':true}
            {'table':'t','type':'INSERT','mysqlType':{'id':'bigint(20) unsigned','at':'datetime','b':'blob','p':'decimal(6,2)'},\
            'data':[{'id':'18446744073709551615','at':'0000-00-00 00:00:00','b':'ÿA','p':'1.50'}]}
            """);

    assertThat(warehouse.columns("t"))
        .isEqualTo("id DECIMAL(20,0) KEY; at TIMESTAMP; b BINARY; p DECIMAL(6,2)");
    assertThat(warehouse.rows("t")).containsExactly("18446744073709551615|NULL|\\xFFA|1.50");
    assertThat(summary.warnings()).containsEntry("Zero dates of at that became NULL", 1L);
  }

  @Test
  void binlogMappingsRewriteWholeStepsOnly() {
    apply(
        "mysql-binlog --table ${record:value('/Table')} --map /Data/UserData=id --map /Database=name",
        """
        {'Type':'INSERT','Database':'shop','Table':'parts','Data':{'UserData':1,'qty':1}}
        {'Type':'INSERT','Database':'shop','Table':'parts','Data':{'UserData':2,'qty':2}}
        {'Type':'UPDATE','Database':'shop','Table':'parts','OldData':{'UserData':1},'Data':{'UserData':3,'qty':3}}
        {'Type':'DELETE','Database':'shop','Table':'parts','OldData':{'UserData':2}}
        """);

    assertThat(warehouse.rows("parts")).containsExactly("3|shop|3");
  }

  @Test
  void sqlServerInEachOfItsForms() {
    warehouse.csv(
        "--table parts --change-log-format sql-server",
        "__$operation,id,qty\n2,1,1\n2,2,2\n3,1,1\n4,1,5\n1,2,2\n");
    apply(
        "sql-server --table parts",
        """
        {'sdc.operation.type':5,'id':1,'qty':0}
        {'SYS_CHANGE_OPERATION':'I','id':3,'qty':3}
        {'__$operation':5,'id':4,'qty':4}
        {'__$operation':6,'id':5}
        """);

    assertThat(warehouse.query("parts", "SELECT id, qty FROM t"))
        .containsExactly("1|5", "3|3", "4|4");
    assertThat(warehouse.errorCodes()).containsExactly("4 UNSUPPORTED_OPERATION");
  }

  @Test
  void aPartialUpdateOfAnUnknownRowIsAnErrorAndAWholeOneIsNot() {
    apply(
        "goldengate",
        """
        {'table':'PDB.SHOP.PARTS','op_type':'U','after':{'ID':1,'NAME':'whole','QTY':1}}
        {'table':'PDB.SHOP.PARTS','op_type':'U','after':{'ID':1,'NAME':null,'NAME_isMissing':true,'QTY':'2'}}
        {'table':'PDB.SHOP.PARTS','op_type':'U','before':{'ID':1},'after':{'ID':9}}
        {'table':'PDB.SHOP.PARTS','op_type':'U','after':{'ID':3,'QTY':3}}
        {'table':'PDB.SHOP.PARTS','op_type':'U','before':{'ID':4},'after':{'ID':5}}
        {'table':'PDB.SHOP.PARTS','op_type':'D','before':{'ID':6}}
        """);

    assertThat(warehouse.rows("parts")).containsExactly("9|whole|2");
    assertThat(warehouse.errorCodes()).containsExactly("4 KEY_NOT_FOUND", "5 KEY_NOT_FOUND");
  }

  @Test
  void mongoEditsReachMappedPathsAndStoredValues() {
    warehouse.create("docs", "id INT KEY; order_id INT; city STRING; dim JSON; tags INT[]");

    apply(
        "mongodb-oplog --table docs --map /o/_id=id --map /o/order_id=order_id --map /o/addr/city=city",
        """
        {'op':'i','o':{'_id':1,'order_id':1,'addr':{'city':'Oslo'},'dim':{'w':1,'h':[1,{'a':1}]},'tags':[1,2,3]}}
        {'op':'u','o2':{'_id':1},'o':{'$set':{'order_id':2,'addr.city':'Bergen','dim.h.1.b':'x','tags.4':5},'$unset':{'dim.w':true,'dim.no.such':true}}}
        {'op':'i','o':{'_id':2,'addr':{'city':'Oslo'},'order_id':1}}
        {'op':'u','o2':{'_id':2},'o':{'$v':2,'diff':{'u':{'addr':{'zip':1}}}}}
        {'op':'i','o':{'_id':3,'order_id':1}}
        {'op':'u','o2':{'_id':3},'o':{'tags':[]}}
        {'operationType':'update','documentKey':{'_id':4},'updateDescription':{'updatedFields':{'dim.w':1}}}
        """);

    assertThat(warehouse.rows("docs"))
        .containsExactly(
            "1|2|Bergen|{\"h\":[1,{\"a\":1,\"b\":\"x\"}]}|[1, 2, 3, NULL, 5]",
            "2|1|NULL|NULL|NULL",
            "3|NULL|NULL|NULL|[]");
    assertThat(warehouse.errorCodes()).containsExactly("7 KEY_NOT_FOUND");
  }

  @Test
  void aChangeStreamEventOfAnUnknownKindIsAnError() {
    apply(
        "mongodb-oplog --table parts --map /o/_id=id",
        """
        {'operationType':'createIndexes','ns':{'db':'shop','coll':'parts'}}
        {'operationType':'insert','documentKey':{'_id':1},'fullDocument':{'_id':1}}
        {'operationType':'INSERT','documentKey':{'_id':2},'fullDocument':{'_id':2}}
        {'operationType':'rename','ns':{'db':'shop','coll':'parts'}}
        {'operationType':'invalidate'}
        """);

    assertThat(warehouse.rows("parts")).containsExactly("1|NULL|NULL");
    assertThat(warehouse.errorCodes())
        .containsExactly("3 UNSUPPORTED_OPERATION", "4 UNSUPPORTED_OPERATION");
  }

  @Test
  void aPreparedTransactionCountsOnlyOnceItCommits() {
    apply(
        "mongodb-oplog --table parts --map /o/_id=id",
        """
        {'op':'c','txnNumber':1,'o':{'prepare':true,'applyOps':[{'op':'i','o':{'_id':1}}]}}
        {'op':'c','txnNumber':2,'o':{'prepare':true,'applyOps':[{'op':'i','o':{'_id':{'$numberInt':'2'}}}]}}
        {'op':'c','txnNumber':1,'o':{'abortTransaction':1}}
        {'op':'c','txnNumber':2,'o':{'commitTransaction':1}}
        {'op':'c','txnNumber':3,'o':{'commitTransaction':1}}
        """);

    assertThat(warehouse.rows("parts")).containsExactly("2|NULL|NULL");
    assertThat(warehouse.errorCodes()).containsExactly("5 VALUE_UNAVAILABLE");
  }

  @Test
  void millisecondsReadAsMicrosecondsStopTheRun() {
    warehouse.create("t", "id INT KEY; at TIMESTAMP; price DECIMAL(6,2)");
    String log = "{'op':'c','after':{'id':1,'at':1709212455000,'price':'12.50'}}";
    String options = "debezium --table t --decimal-mode string";

    assertThatThrownBy(() -> apply(options, log))
        .hasMessageContaining("January 1970")
        .hasMessageContaining("--time-unit at=");
    assertThat(warehouse.rows("t")).isEmpty();

    apply(options + " --time-unit at=millis", log);
    assertThat(warehouse.rows("t")).containsExactly("1|2024-02-29 13:14:15|12.50");
  }
}
