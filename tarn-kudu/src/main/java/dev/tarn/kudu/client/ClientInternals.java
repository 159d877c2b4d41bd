package dev.tarn.kudu.client;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.apache.kudu.client.AsyncKuduClient;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.PartialRow;
import org.apache.kudu.client.RowResultIterator;
import org.apache.kudu.util.Slice;

/** The few things that Kudu's client has but does not offer. Its version is pinned for them. */
public final class ClientInternals {
  private static final Method FORGET_TABLETS;
  private static final Method SET_BYTES;
  private static final Field DATA;
  private static final Field VARIABLE_DATA;
  private static final Field NON_NULL_BITS;

  static {
    try {
      Class<?> columnar = Class.forName("org.apache.kudu.client.ColumnarRowResultIterator");
      FORGET_TABLETS =
          AsyncKuduClient.class.getDeclaredMethod("emptyTabletsCacheForTable", String.class);
      DATA = columnar.getDeclaredField("data");
      VARIABLE_DATA = columnar.getDeclaredField("varlenData");
      NON_NULL_BITS = columnar.getDeclaredField("nonNullBitmaps");
      SET_BYTES = PartialRow.class.getDeclaredMethod("addVarLengthData", int.class, byte[].class);
      Method.setAccessible(new Method[] {FORGET_TABLETS, SET_BYTES}, true);
      Field.setAccessible(new Field[] {DATA, VARIABLE_DATA, NON_NULL_BITS}, true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the kudu-client that Tarn was built with", e);
    }
  }

  private ClientInternals() {}

  /**
   * One column of a response, laid out as Arrow lays it out.
   *
   * @param data the values, or for text and binary their offsets into {@code variableData}
   * @param nonNullBits means nothing unless the column is nullable
   */
  public record RawColumn(Slice data, Slice variableData, Slice nonNullBits) {}

  /** The client would go on listing a tablet that someone else dropped for minutes. */
  static void forgetTablets(KuduTable table) {
    try {
      FORGET_TABLETS.invoke(table.getAsyncClient(), table.getTableId());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** The client would cut text that fits, since it counts UTF-16 units and not characters. */
  public static void setVarchar(PartialRow row, int index, byte[] text) {
    try {
      SET_BYTES.invoke(row, index, text);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** The client hands a columnar response out only cell by cell. */
  public static RawColumn column(RowResultIterator response, int index) {
    try {
      return new RawColumn(
          ((Slice[]) DATA.get(response))[index],
          ((Slice[]) VARIABLE_DATA.get(response))[index],
          ((Slice[]) NON_NULL_BITS.get(response))[index]);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
