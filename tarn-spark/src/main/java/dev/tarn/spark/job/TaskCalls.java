package dev.tarn.spark.job;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** What Spark calls on an executor, where only the JDK's classes and Spark's are at hand. */
final class TaskCalls {
  private TaskCalls() {}

  private static void refuse(Integer share, byte[] block) {
    throw new IllegalStateException("Only the senders of a shuffle can send");
  }

  record Run(Host host) implements Function2<Integer, Iterator<byte[]>, Iterator<byte[]>> {
    @Override
    public Iterator<byte[]> call(Integer index, Iterator<byte[]> task) throws Exception {
      return List.of(host.run(task.next(), index, Collections.emptyIterator(), TaskCalls::refuse))
          .iterator();
    }
  }

  record Send(Host host, BlockOrder order)
      implements Function2<Integer, Iterator<byte[]>, Iterator<Tuple2<Long, byte[]>>> {
    @Override
    public Iterator<Tuple2<Long, byte[]>> call(Integer index, Iterator<byte[]> task)
        throws Exception {
      if (!task.hasNext()) {
        return Collections.emptyIterator();
      }
      Spool spool = new Spool(Host.scratch());
      TaskContext attempt = TaskContext.get();
      attempt.addTaskCompletionListener((TaskCompletionListener) unused -> spool.close());
      BiConsumer<Integer, byte[]> sent =
          (share, block) -> {
            attempt.killTaskIfInterrupted();
            spool.add(order.key(share, index, spool.size()), block);
          };
      sent.accept(
          order.resultShare(), host.run(task.next(), index, Collections.emptyIterator(), sent));
      return spool.read();
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Receive(Host host, byte[] task)
      implements Function2<Integer, Iterator<byte[]>, Iterator<byte[]>> {
    @Override
    public Iterator<byte[]> call(Integer share, Iterator<byte[]> blocks) throws Exception {
      return List.of(host.run(task, share, blocks, TaskCalls::refuse)).iterator();
    }
  }
}
