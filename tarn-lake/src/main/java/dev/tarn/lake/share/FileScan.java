package dev.tarn.lake.share;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.share.CopiedRows;
import dev.tarn.core.share.PortableScan;
import dev.tarn.core.task.TaskContext;
import dev.tarn.lake.io.ScannedFile;
import dev.tarn.lake.io.StorageAddress;
import dev.tarn.lake.state.Warehouse;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Files by their locations, with their deleted positions, and a copy of any logged rows. */
record FileScan(StorageAddress storage, List<Part> parts) implements PortableScan {
  private sealed interface Part {
    long rowCount();

    ScanPart open(Warehouse warehouse);
  }

  private record InFile(ScannedFile file, long fileRows, RoaringBitmap deleted) implements Part {
    @Override
    public long rowCount() {
      return fileRows - deleted.getLongCardinality();
    }

    @Override
    public ScanPart open(Warehouse warehouse) {
      return warehouse.files().parquet(file, fileRows, deleted);
    }
  }

  private record Copied(CopiedRows rows) implements Part {
    @Override
    public long rowCount() {
      return rows.rowCount();
    }

    @Override
    public ScanPart open(Warehouse warehouse) {
      return rows.open();
    }
  }

  static FileScan of(StorageAddress storage, Scan scan) {
    List<Part> parts = new ArrayList<>();
    for (ScanPart part : scan.parts()) {
      parts.add(
          part instanceof ScanPart.ParquetFile file
              ? new InFile(ScannedFile.of(file), file.fileRows(), file.deleted())
              : new Copied(CopiedRows.of((ScanPart.Batches) part)));
    }
    return new FileScan(storage, parts);
  }

  @Override
  public long rowCount() {
    return parts.stream().mapToLong(Part::rowCount).sum();
  }

  @Override
  public List<PortableScan> split(int count) {
    long target = rowCount() / count + 1;
    List<PortableScan> scans = new ArrayList<>();
    int first = 0;
    long rows = 0;
    for (int i = 0; i < parts.size() - 1; i++) {
      rows += parts.get(i).rowCount();
      if (rows >= target * (scans.size() + 1)) {
        scans.add(new FileScan(storage, parts.subList(first, i + 1)));
        first = i + 1;
      }
    }
    scans.add(new FileScan(storage, parts.subList(first, parts.size())));
    return scans;
  }

  @Override
  public Scan open(TaskContext context) {
    Warehouse warehouse = TableAddress.warehouse(storage, context);
    return new Scan(parts.stream().map(part -> part.open(warehouse)).toList(), parts.size());
  }
}
