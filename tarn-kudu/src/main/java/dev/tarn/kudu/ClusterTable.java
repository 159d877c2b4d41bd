package dev.tarn.kudu;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.client.Clusters;
import dev.tarn.kudu.client.KuduConnection;
import dev.tarn.kudu.read.Versions;
import dev.tarn.kudu.write.KuduWriter;
import dev.tarn.kudu.write.WriterFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** A handle on a table in Kudu. Its name, id and definition need no cluster. */
final class ClusterTable implements Table, ClientSettings.Tunable {
  private final Slot slot;
  private final Clusters clusters;
  private final ClientSettings client;
  private final WriterFiles files;
  private final Versions versions;

  ClusterTable(Slot slot, Clusters clusters, ClientSettings client, WriterFiles files) {
    this.slot = slot;
    this.clusters = clusters;
    this.client = client;
    this.files = files;
    this.versions = new Versions(slot, () -> connect(client));
  }

  @Override
  public TableName name() {
    return slot.known().name();
  }

  @Override
  public String id() {
    return slot.known().id();
  }

  /** Another client's change to it shows once the table has been read or written. */
  @Override
  public TableDefinition definition() {
    return slot.latestOrKnown().definition();
  }

  @Override
  public TableVersion current() {
    if (files.hasJournal(slot.known())) {
      recoverUnlessWriting();
    }
    return versions.current();
  }

  @Override
  public Map<String, String> state() {
    return slot.read().state();
  }

  @Override
  public Optional<TableVersion> at(long version) {
    return versions.at(version);
  }

  @Override
  public List<VersionInfo> history() {
    return versions.history();
  }

  @Override
  public OptionalLong versionAt(Instant moment) {
    return slot.known().isExclusive()
        ? Table.super.versionAt(moment)
        : versions.sharedVersionAt(moment);
  }

  @Override
  public TableWriter writer() {
    return writer(client);
  }

  @Override
  public KuduWriter writer(ClientSettings settings) {
    return KuduWriter.open(slot, files, () -> connect(settings));
  }

  @Override
  public void pin(String owner, Set<Long> pinned) {}

  /** A killed statement must not stay half done until the next write, which may never come. */
  private void recoverUnlessWriting() {
    try {
      KuduWriter.open(slot, new WriterFiles(files.folder(), Duration.ZERO), () -> connect(client))
          .close();
    } catch (TarnException e) {
      if (e.code() != ErrorCode.TABLE_LOCKED) {
        throw e;
      }
    }
  }

  private KuduConnection connect(ClientSettings settings) {
    return clusters.connect(slot.known().definition().properties(), settings);
  }
}
