package dev.tarn.lake.state;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.StorageAddress;
import dev.tarn.lake.io.WarehouseFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;

/**
 * Whether small commits go to the local log, and whose log a table has where machines share it.
 *
 * <p>Only one machine can see a log. So before it logs, a machine puts its id into the table's
 * metadata, and no other commits to the table until that claim is gone.
 */
public final class LogPolicy {
  /** The table property that holds the id of the machine that may have logged commits. */
  public static final String OWNER = "tarn.log-owner";

  private static final String ACKNOWLEDGE = "storage.acknowledge";
  private static final String LOST = "storage.lost-log";

  private final boolean usesLog;
  private final boolean shared;
  private final String lost;
  private final Supplier<String> machine;

  private LogPolicy(boolean usesLog, boolean shared, String lost, Supplier<String> machine) {
    this.usesLog = usesLog;
    this.shared = shared;
    this.lost = lost;
    this.machine = machine;
  }

  public static LogPolicy of(WarehouseFiles files, Settings settings) {
    StorageAddress address = files.address();
    String otherwise = address.isSelfContained() ? "log" : "iceberg";
    boolean usesLog =
        switch (Names.fold(settings.get(ACKNOWLEDGE).orElse(otherwise))) {
          case "log" -> true;
          case "iceberg" -> false;
          default -> throw settings.invalid(ACKNOWLEDGE, "iceberg or log");
        };
    return new LogPolicy(
        usesLog,
        address.sharedCatalog(),
        settings.get(LOST).orElse(""),
        new Lazy<>(() -> machineId(files.tables())));
  }

  public boolean usesLog() {
    return usesLog;
  }

  public String machine() {
    return machine.get();
  }

  /** Whether this machine must claim the table before it writes. */
  public boolean needsClaim(TableMetadata table) {
    return usesLog && shared && !isClaimedHere(table);
  }

  public boolean isClaimedHere(TableMetadata table) {
    String owner = table.properties().get(OWNER);
    return owner != null && owner.equals(machine());
  }

  /** Whether the user has given up the log of the machine that claims the table. */
  public boolean isGivenUp(TableMetadata table) {
    return lost.equals(table.properties().get(OWNER)) && !isClaimedHere(table);
  }

  /** Fails if another machine may hold commits that the table's snapshots lack. */
  public void checkWritable(TableName name, TableMetadata table) {
    String owner = table.properties().get(OWNER);
    if (owner != null && !owner.equals(lost) && !isClaimedHere(table)) {
      throw new TarnException(
          ErrorCode.TABLE_LOCKED,
          "Table %s may have commits in the log of another machine, whose tables/machine-id is %s:"
              + " stop Tarn there, or after a crash run CHECKPOINT there. If that disk is lost, give"
              + " those commits up with the setting %s: %s",
          name,
          owner,
          LOST,
          owner);
    }
  }

  // It lies beside the logs, so that it is lost whenever they are.
  private static String machineId(Path tables) {
    Path file = tables.resolve("machine-id");
    Path draft = tables.resolve("machine-id." + UUID.randomUUID());
    try {
      if (!Files.exists(file)) {
        Disk.createFolder(tables);
        try (OutputStream out = Disk.create(draft)) {
          out.write((UUID.randomUUID() + "\n").getBytes(StandardCharsets.UTF_8));
        }
        try {
          Files.createLink(file, draft);
        } catch (java.nio.file.FileAlreadyExistsException madeByAnother) {
          // The first process to get here decides.
        }
        Disk.delete(draft);
        Disk.syncFolder(tables);
      }
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw Disk.failure("read or create", file, e);
    }
  }
}
