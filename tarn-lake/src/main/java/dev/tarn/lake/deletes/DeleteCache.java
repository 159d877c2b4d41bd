package dev.tarn.lake.deletes;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.store.CacheStatistics;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.rows.ScanReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deleted positions in memory, up to a size. A partition's delete file is read once for all of its
 * data files. The bitmaps are shared, and must not be changed.
 */
public final class DeleteCache {
  private static final RoaringBitmap NONE = new RoaringBitmap();
  private static final int ENTRY_OVERHEAD = 256;

  private final ScanReader reader;
  private final long maxBytes;
  private final Cache<Object, Map<String, RoaringBitmap>> cache;
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();

  public DeleteCache(ScanReader reader, long maxBytes) {
    this.reader = reader;
    this.maxBytes = maxBytes;
    this.cache =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .weigher(DeleteCache::weigh)
            .executor(Runnable::run)
            .build();
  }

  /** Identifies a delete file. Deletion vectors share files, and differ in their offset. */
  public record Id(String location, @Nullable Long offset) {
    public static Id of(DeleteFile file) {
      return new Id(file.location(), file.contentOffset());
    }
  }

  private record Union(String dataFile, List<Id> deletes) {}

  /** All the positions that some delete files remove from a data file. */
  public RoaringBitmap positions(TableFolder folder, String dataFile, List<DeleteFile> deletes) {
    if (deletes.isEmpty()) {
      return NONE;
    }
    if (deletes.size() == 1) {
      return contents(folder, deletes).get(0).getOrDefault(dataFile, NONE);
    }
    Union key = new Union(dataFile, deletes.stream().map(Id::of).toList());
    Map<String, RoaringBitmap> union = cache.getIfPresent(key);
    if (union == null) {
      RoaringBitmap positions = new RoaringBitmap();
      contents(folder, deletes)
          .forEach(content -> positions.or(content.getOrDefault(dataFile, NONE)));
      union = Map.of(dataFile, positions);
      cache.put(key, union);
    } else {
      hits.add(deletes.size());
    }
    return union.getOrDefault(dataFile, NONE);
  }

  /** Positions that were worked out from files which never change, if they are still here. */
  public @Nullable RoaringBitmap derived(Object question) {
    Map<String, RoaringBitmap> answer = cache.getIfPresent(question);
    (answer == null ? misses : hits).increment();
    return answer == null ? null : answer.get("");
  }

  public void putDerived(Object question, RoaringBitmap positions) {
    cache.put(question, Map.of("", positions));
  }

  /** Takes in a file that was just written, so that it need not be read. */
  public void put(DeleteFile file, Map<String, RoaringBitmap> content) {
    cache.put(Id.of(file), content);
  }

  private List<Map<String, RoaringBitmap>> contents(TableFolder folder, List<DeleteFile> files) {
    List<Map<String, RoaringBitmap>> contents = new ArrayList<>();
    List<DeleteFile> unread = new ArrayList<>();
    for (DeleteFile file : files) {
      Map<String, RoaringBitmap> content = cache.getIfPresent(Id.of(file));
      (content == null ? misses : hits).increment();
      if (content == null && ContentFileUtil.isDV(file)) {
        content = Map.of(file.referencedDataFile(), DeletionVectors.read(folder, file));
        put(file, content);
      }
      if (content == null) {
        unread.add(file);
      } else {
        contents.add(content);
      }
    }
    if (!unread.isEmpty()) {
      List<Map<String, RoaringBitmap>> read =
          PositionDeletes.read(
              reader,
              unread.stream()
                  .map(
                      file ->
                          new ParquetFile(
                              folder.resolve(file.location()),
                              file.recordCount(),
                              NONE,
                              folder.origin(file, Map.of())))
                  .toList());
      for (int i = 0; i < unread.size(); i++) {
        put(unread.get(i), read.get(i));
      }
      contents.addAll(read);
    }
    return contents;
  }

  public CacheStatistics statistics() {
    cache.cleanUp();
    return new CacheStatistics(
        "deletes",
        hits.sum(),
        misses.sum(),
        cache.estimatedSize(),
        cache.policy().eviction().orElseThrow().weightedSize().orElseThrow(),
        maxBytes);
  }

  private static int weigh(Object key, Map<String, RoaringBitmap> content) {
    long bytes = key instanceof Union union ? union.deletes().size() * 32L : 0;
    for (RoaringBitmap positions : content.values()) {
      bytes += ENTRY_OVERHEAD + positions.getLongSizeInBytes();
    }
    return (int) Math.min(bytes, Integer.MAX_VALUE);
  }
}
