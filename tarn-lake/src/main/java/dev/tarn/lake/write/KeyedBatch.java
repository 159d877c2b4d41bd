package dev.tarn.lake.write;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Column;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.index.KeyIndex;
import dev.tarn.lake.index.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies one staged batch to a table with a key, row by row, and can take it back. */
final class KeyedBatch {
  private static final long UNTOUCHED = -1;

  private final KeyIndex index;
  private final Staging staging;
  private final AddressSet removals;
  private final int first;
  private final Keys keys;
  private final long[] before;

  KeyedBatch(KeyIndex index, Staging staging, AddressSet removals, List<Column> key, int first) {
    this.index = index;
    this.staging = staging;
    this.removals = removals;
    this.first = first;
    this.keys = Keys.of(staging.rows().project(key), first);
    this.before = new long[keys.size()];
    Arrays.fill(before, UNTOUCHED);
  }

  List<Rejection> apply(ChangeBatch batch, RowChecks checks, OnRejection onRejection) {
    List<Rejection> rejections = new ArrayList<>();
    for (int row = 0; row < batch.rowCount(); ) {
      index.prefetch(keys, row);
      boolean moves = batch.operation(row) == Operation.MOVE_FROM;
      Rejection rejection =
          moves ? move(batch, row, checks) : change(batch.operation(row), row, checks);
      if (rejection != null) {
        rejections.add(new Rejection(row, rejection.code(), rejection.message()));
        if (onRejection == OnRejection.STOP) {
          break;
        }
      }
      row += moves ? 2 : 1;
    }
    return rejections;
  }

  /** Gives the index back the addresses that it had. */
  void undo() {
    for (int row = before.length - 1; row >= 0; row--) {
      if (before[row] != UNTOUCHED) {
        index.put(keys, row, before[row]);
      }
    }
  }

  private @Nullable Rejection change(Operation operation, int row, RowChecks checks) {
    Rejection rejection = checks.check(row);
    if (rejection != null) {
      return rejection;
    }
    long stored = index.get(keys, row);
    if (stored == Address.NONE) {
      if (operation == Operation.UPDATE || operation == Operation.DELETE) {
        return checks.missingKey(row);
      }
      return operation == Operation.DELETE_IF_PRESENT ? null : store(row, Address.NONE, checks);
    }
    if (operation == Operation.INSERT) {
      return checks.duplicateKey(row);
    }
    if (operation.usesOnlyKey()) {
      delete(row);
      return null;
    }
    return store(row, stored, checks);
  }

  private @Nullable Rejection move(ChangeBatch batch, int row, RowChecks checks) {
    int next = row + 1;
    Operation operation = next < batch.rowCount() ? batch.operation(next) : null;
    if (operation != Operation.UPDATE && operation != Operation.UPSERT) {
      throw new IllegalArgumentException("An update or an upsert must follow a move's old key");
    }
    Rejection rejection = checks.check(row) == null ? checks.check(next) : checks.check(row);
    if (rejection != null) {
      return rejection;
    }
    long moved = index.get(keys, row);
    long replaced = index.get(keys, next);
    if (moved == Address.NONE) {
      // A replayed move finds its row under the new key already.
      return operation == Operation.UPDATE ? checks.missingKey(row) : store(next, replaced, checks);
    }
    if (operation == Operation.UPDATE && replaced != Address.NONE && replaced != moved) {
      return checks.duplicateKey(next);
    }
    delete(row);
    return store(next, moved, checks);
  }

  private @Nullable Rejection store(int row, long predecessor, RowChecks checks) {
    Rejection rejection = predecessor == Address.NONE ? checks.checkAsNew(row) : null;
    if (rejection == null) {
      point(row, Address.of(Address.STAGED, first + row));
      staging.keep(first + row, predecessor);
    }
    return rejection;
  }

  private void delete(int row) {
    point(row, Address.NONE);
    staging.deletes().set(first + row);
  }

  private void point(int row, long address) {
    long old = index.put(keys, row, address);
    before[row] = old;
    if (Address.place(old) == Address.STAGED) {
      staging.live().clear(Address.position(old));
    } else if (old != Address.NONE) {
      removals.add(old);
    }
  }
}
