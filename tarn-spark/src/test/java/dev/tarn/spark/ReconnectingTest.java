package dev.tarn.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.task.Cluster;
import dev.tarn.core.task.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ReconnectingTest {
  /** An application whose number of slots tells it from the others. */
  private static final class Fake implements Application {
    private final int number;
    private boolean ended;

    Fake(int number) {
      this.number = number;
    }

    @Override
    public int slots() {
      return number;
    }

    @Override
    public boolean hasEnded() {
      return ended;
    }

    @Override
    public <R> List<R> run(String job, List<? extends Task<R>> tasks, Runnable check) {
      throw new UnsupportedOperationException();
    }

    @Override
    public <R> Shuffle<R> shuffle(
        String job, List<? extends Task<R>> senders, int shares, Runnable check) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
      ended = true;
    }
  }

  @Test
  void anEndedApplicationIsReplacedOnceTheMasterIsBack() {
    List<Fake> started = new ArrayList<>();
    AtomicBoolean reachable = new AtomicBoolean(true);
    Cluster cluster =
        new Reconnecting(
            () -> {
              if (!reachable.get()) {
                throw new TarnException(ErrorCode.SPARK_FAILED, "Cannot reach it");
              }
              started.add(new Fake(started.size() + 1));
              return started.get(started.size() - 1);
            });
    assertThat(cluster.slots()).isEqualTo(1);

    started.get(0).ended = true;
    reachable.set(false);
    assertThatThrownBy(cluster::slots).hasMessage("Cannot reach it");
    reachable.set(true);
    assertThat(cluster.slots()).isEqualTo(2);

    cluster.close();
    assertThat(cluster.slots()).isEqualTo(2);
    assertThat(started).hasSize(2).allMatch(Fake::hasEnded);
  }
}
