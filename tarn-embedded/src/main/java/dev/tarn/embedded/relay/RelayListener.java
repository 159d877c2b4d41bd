package dev.tarn.embedded.relay;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.table.TableName;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds writers for other processes. It listens on a socket in the warehouse's folder, and the
 * system lets in those who may write that file: the users who could write the tables anyway.
 */
public final class RelayListener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RelayListener.class);

  private final Path warehouse;
  private final Store store;
  private final Path socket;
  private final ServerSocketChannel listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(work -> new Thread(work, "tarn-relay"));

  private RelayListener(Path warehouse, Store store) throws IOException {
    this.warehouse = warehouse.toRealPath();
    this.store = store;
    this.listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      this.socket = bind(listener, Link.socketOf(this.warehouse));
    } catch (IOException e) {
      listener.close();
      throw e;
    }
  }

  /** A socket's path is short, and some file systems hold none. The name is then a link to it. */
  private static Path bind(ServerSocketChannel listener, Path name) throws IOException {
    Files.deleteIfExists(name);
    try {
      listener.bind(UnixDomainSocketAddress.of(name));
      return name;
    } catch (IOException unfit) {
      Path elsewhere = Link.socketOf(Files.createTempDirectory("tarn-"));
      listener.bind(UnixDomainSocketAddress.of(elsewhere));
      Files.createSymbolicLink(name, elsewhere);
      return elsewhere;
    }
  }

  /** Whether a server is running on the warehouse. */
  public static boolean isServed(Path warehouse) {
    try (Link link = Link.toServerOf(warehouse)) {
      return link != null;
    }
  }

  /** The store must not itself relay its writers. */
  public static RelayListener start(Path warehouse, Store store) throws IOException {
    RelayListener relay = new RelayListener(warehouse, store);
    relay.threads.execute(relay::accept);
    return relay;
  }

  /** Takes no more clients, and gives those that hold a writer some time to finish. */
  public void drain(Duration grace) {
    try {
      if (listener.isOpen()) {
        listener.close();
        Files.deleteIfExists(Link.socketOf(warehouse));
        if (!socket.startsWith(warehouse)) {
          Files.deleteIfExists(socket);
          Files.deleteIfExists(socket.getParent());
        }
      }
    } catch (IOException e) {
      LOG.warn("Cannot remove {}", socket, e);
    }
    threads.shutdown();
    awaitThreads(grace);
  }

  @Override
  public void close() {
    drain(Duration.ZERO);
    links.forEach(Link::close);
    awaitThreads(Duration.ofMinutes(1));
  }

  private void awaitThreads(Duration time) {
    try {
      threads.awaitTermination(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void accept() {
    while (listener.isOpen()) {
      try {
        Link link = new Link(listener.accept());
        links.add(link);
        threads.execute(() -> serve(link));
      } catch (IOException | RejectedExecutionException closedOrOutOfFiles) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
      }
    }
  }

  private void serve(Link link) {
    try (link) {
      if (link.welcome(warehouse)) {
        TableName name = Codec.cast(link.receive());
        String id = Codec.cast(link.receive());
        try (TableWriter writer = writer(name, id)) {
          link.send(true);
          converse(link, writer);
        } catch (RuntimeException e) {
          link.send(failure(e));
        }
      }
    } catch (IOException clientGone) {
      // Closing its writer has discarded what it had not committed.
    } finally {
      links.remove(link);
    }
  }

  private TableWriter writer(TableName name, String id) {
    return store
        .table(name)
        .filter(table -> table.id().equals(id))
        .orElseThrow(
            () -> new TarnException(ErrorCode.TABLE_NOT_FOUND, "Table %s has been dropped", name))
        .writer();
  }

  private static void converse(Link link, TableWriter writer) throws IOException {
    while (true) {
      Call call = Codec.cast(link.receive());
      Object argument = link.receive();
      Object answer;
      try {
        answer = run(writer, call, argument);
      } catch (RuntimeException | OutOfMemoryError e) {
        answer = failure(e);
      }
      link.send(new Object[] {answer});
    }
  }

  private static @Nullable Object run(TableWriter writer, Call call, @Nullable Object argument) {
    switch (call) {
      case DEFINITION -> {
        return writer.definition();
      }
      case WRITE_SKIPPING, WRITE_STOPPING -> {
        try (ChangeBatch batch = Codec.cast(argument)) {
          return writer.write(
              batch, call == Call.WRITE_SKIPPING ? OnRejection.SKIP : OnRejection.STOP);
        }
      }
      case FIND -> {
        return writer.find(Codec.cast(argument)).orElse(null);
      }
      case CONTAINS -> {
        return writer.contains(Codec.cast(argument));
      }
      case COMMIT -> {
        return writer.commit(Codec.cast(argument));
      }
      case COMMIT_AND_CLOSE -> {
        return writer.commitAndClose(Codec.cast(argument));
      }
      case TRUNCATE -> writer.truncate();
      case ALTER -> writer.alter(Codec.cast(argument));
      case MAINTAIN -> writer.maintain(Codec.cast(argument));
      case CLOSE -> writer.close();
    }
    return null;
  }

  private static Link.Failure failure(Throwable cause) {
    TarnException error = TarnException.from(cause);
    return new Link.Failure(error.code(), error.getMessage());
  }
}
