package dev.tarn.engine.fault;

import dev.tarn.engine.fault.VolatileDisk.Loss;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.DiskEvents;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowingConsumer;

/**
 * Keeps what a power cut would leave of a warehouse, at a seeded sample of the steps by which it
 * changes the disk. {@code -Dfault.every=1} takes every step, in each way of losing what was not
 * synced.
 */
public final class PowerCuts implements AutoCloseable {
  public static final int EVERY = Integer.getInteger("fault.every", 20);
  public static final long SEED = Long.getLong("fault.seed", 1);

  private final Path root;
  private final VolatileDisk disk;
  private final Random random = new Random(SEED);
  private final List<Cut> cuts = new ArrayList<>();
  private String doing;
  private ThrowingConsumer<Path> check;

  private record Cut(Path folder, String moment, ThrowingConsumer<Path> check) {}

  /** Starts to listen, for a warehouse in the folder that is yet to be made. */
  public PowerCuts(Path folder) throws IOException {
    this.root = folder.toRealPath().resolve("warehouse");
    this.disk = new VolatileDisk(root);
    Disk.listen(this::step);
  }

  public Path warehouse() {
    return root;
  }

  /** Says what must hold for the warehouses that cuts leave from now on. */
  public synchronized void during(String work, ThrowingConsumer<Path> expectation) {
    doing = work;
    check = expectation;
  }

  /** Cuts at once, and loses all that was not synced. */
  public synchronized void after(String work, ThrowingConsumer<Path> expectation)
      throws IOException {
    during("the pause after " + work, expectation);
    cut("its start", Loss.ALL);
  }

  /** Removes the warehouse, checks what each cut left in another folder, and counts those. */
  public int checkAll() {
    close();
    Disk.delete(root);
    for (Cut cut : cuts) {
      try {
        cut.check().accept(cut.folder());
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("After a power cut in " + cut.moment(), e);
      }
      Disk.delete(cut.folder());
    }
    System.out.println(cuts.size() + " power cuts checked");
    return cuts.size();
  }

  private synchronized void step(DiskEvents.Step step, Path path) throws IOException {
    disk.on(step, path);
    for (Loss loss : Loss.values()) {
      if (check != null && random.nextInt(EVERY == 1 ? 1 : 3 * EVERY) == 0) {
        cut(step + " of " + path, loss);
      }
    }
  }

  private void cut(String moment, Loss loss) throws IOException {
    Path folder = root.resolveSibling("cut " + cuts.size());
    disk.copyTo(folder, loss, random);
    cuts.add(new Cut(folder, doing + ", at " + moment + ", losing " + loss, check));
  }

  @Override
  public void close() {
    Disk.listen(DiskEvents.NONE);
  }
}
