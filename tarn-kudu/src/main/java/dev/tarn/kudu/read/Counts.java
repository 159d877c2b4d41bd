package dev.tarn.kudu.read;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Recent counts of one table's scans, which would each cost a read. Safe for many threads. */
final class Counts {
  private static final int KEPT = 256;

  private final Map<Object, Long> byScan = new LinkedHashMap<>(16, 0.75f, true);

  long get(Object scan, LongSupplier count) {
    synchronized (this) {
      Long known = byScan.get(scan);
      if (known != null) {
        return known;
      }
    }
    long counted = count.getAsLong();
    put(scan, counted);
    return counted;
  }

  synchronized void put(Object scan, long count) {
    byScan.put(scan, count);
    if (byScan.size() > KEPT) {
      byScan.remove(byScan.keySet().iterator().next());
    }
  }
}
