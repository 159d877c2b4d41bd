package dev.tarn.core.scan;

/**
 * What happened between two versions: the earlier rows, plus {@code added}, less {@code removed},
 * are the later rows. An update removes one row and adds another. A row that came and went in
 * between may be in both scans, or in neither.
 */
public record Changes(Scan added, Scan removed) {
  public static final Changes NONE = new Changes(Scan.EMPTY, Scan.EMPTY);

  public boolean isEmpty() {
    return added.rowCount() == 0 && removed.rowCount() == 0;
  }
}
