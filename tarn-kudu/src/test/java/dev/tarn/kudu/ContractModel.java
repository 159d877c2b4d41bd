package dev.tarn.kudu;

import static dev.tarn.core.change.ChangeBatchBuilder.ABSENT;
import static dev.tarn.kudu.StoreContract.change;

import dev.tarn.core.change.Operation;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.type.DataType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;

/** What the contract says of a table (k, note, qty DEFAULT 7, must NOT NULL), in plain maps. */
final class ContractModel {
  static final int KEYS = 12;

  private static final List<Operation> OPERATIONS = List.of(Operation.values());

  private final Map<Object, List<Object>> rows = new HashMap<>();

  ContractModel copy() {
    ContractModel copy = new ContractModel();
    copy.rows.putAll(rows);
    return copy;
  }

  List<List<Object>> rows() {
    return List.copyOf(rows.values());
  }

  Optional<List<Object>> find(int key) {
    return Optional.ofNullable(rows.get(key));
  }

  /** Returns the rejected rows. */
  List<Integer> apply(Object[][] changes, OnRejection policy) {
    List<Integer> rejected = new ArrayList<>();
    for (int row = 0; row < changes.length; row++) {
      int first = row;
      Object oldKey = changes[row][1];
      if (changes[row][0] == Operation.MOVE_FROM) {
        row++;
      }
      if (!apply(oldKey, changes[row])) {
        rejected.add(first);
        if (policy == OnRejection.STOP) {
          break;
        }
      }
    }
    return rejected;
  }

  private boolean apply(Object oldKey, Object[] change) {
    Operation operation = (Operation) change[0];
    List<Object> old = rows.get(oldKey);
    if (operation.usesOnlyKey()) {
      return rows.remove(oldKey) != null || operation == Operation.DELETE_IF_PRESENT;
    }
    Object key = change[1];
    boolean taken = rows.containsKey(key);
    if (operation == Operation.INSERT
        ? taken
        : operation == Operation.UPDATE && (old == null || (taken && !key.equals(oldKey)))) {
      return false;
    }
    List<Object> next =
        new ArrayList<>(
            old != null ? old : rows.getOrDefault(key, Arrays.asList(null, null, 7L, null)));
    for (int i = 1; i < change.length; i++) {
      if (!ABSENT.equals(change[i])) {
        next.set(i - 1, change[i]);
      }
    }
    if (next.get(3) == null) {
      return false;
    }
    rows.remove(oldKey);
    rows.put(key, next);
    return true;
  }

  static Object[][] randomChanges(Random random) {
    List<Object[]> changes = new ArrayList<>();
    for (int left = random.nextInt(30); left >= 0; left--) {
      Operation operation = OPERATIONS.get(random.nextInt(OPERATIONS.size()));
      if (operation == Operation.MOVE_FROM && random.nextBoolean()) {
        changes.add(change(operation, random.nextInt(KEYS)));
        operation = random.nextBoolean() ? Operation.UPDATE : Operation.UPSERT;
      } else if (operation == Operation.MOVE_FROM) {
        operation = Operation.UPSERT;
      }
      changes.add(
          change(
              operation,
              random.nextInt(KEYS),
              cell(random, "note " + random.nextInt(100)),
              cell(random, random.nextLong()),
              cell(random, random.nextInt())));
    }
    return changes.toArray(Object[][]::new);
  }

  private static Object cell(Random random, Object value) {
    int dice = random.nextInt(12);
    return dice == 0 ? null : dice < 5 ? ABSENT : value;
  }

  /** For each type its extremes, with what stands for NULL in a key of Kudu's second. */
  static Map<DataType, List<Object>> samples() {
    Map<DataType, List<Object>> samples = new LinkedHashMap<>();
    samples.put(DataType.BOOLEAN, List.of(true, false));
    samples.put(DataType.TINYINT, List.of(-128, 0, 127));
    samples.put(DataType.SMALLINT, List.of(-32_768, 0, 32_767));
    samples.put(DataType.INT, List.of(Integer.MIN_VALUE, 0, Integer.MAX_VALUE));
    samples.put(DataType.BIGINT, List.of(Long.MIN_VALUE, 0L, Long.MAX_VALUE));
    samples.put(DataType.FLOAT, List.of(Float.NaN, -0f, Float.NEGATIVE_INFINITY));
    samples.put(DataType.DOUBLE, List.of(Double.NaN, -0d, Double.MIN_VALUE));
    for (int digits : List.of(9, 18, 38)) {
      BigDecimal most = new BigDecimal("9".repeat(digits)).movePointLeft(2);
      samples.put(
          DataType.decimal(digits, 2), List.of(most.negate(), new BigDecimal("0.00"), most));
    }
    samples.put(DataType.STRING, List.of("a\0b", "", "Zoë 🏔"));
    samples.put(DataType.JSON, List.of("{}", "[1]"));
    samples.put(
        DataType.BINARY, List.of(ByteBuffer.wrap(new byte[] {0, -1}), ByteBuffer.allocate(0)));
    // The first is 1582-10-10, which java.sql.Date skips.
    samples.put(DataType.DATE, List.of(-141_432, 0, -719_162, 2_932_896));
    samples.put(DataType.TIME, List.of(86_399_999_999L, 0L));
    samples.put(DataType.TIMESTAMP, List.of(-1L, 0L, 1_767_225_600_000_001L));
    samples.put(DataType.TIMESTAMPTZ, List.of(-1L, 0L, 1L));
    samples.put(DataType.UUID, List.of(new UUID(-1, -1), new UUID(0, 0), new UUID(1, 0)));
    samples.put(
        DataType.listOf(DataType.STRING),
        List.of(List.of(), Arrays.asList("a", null), List.of("")));
    return samples;
  }
}
