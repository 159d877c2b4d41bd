package dev.tarn.server.postgres.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Messages to the client. They gather until they are sent, and sending waits for a slow reader. */
public final class Replies {
  private static final int SEND_AT_BYTES = 64 << 10;
  private static final long POLL_MILLIS = 100;
  private static final long POLLS_AFTER_STOP = 50;
  private static final Pattern LOCATED = Pattern.compile("line (\\d+), column (\\d+): ");

  private final Channel channel;
  private ByteBuf buffer = Unpooled.buffer();

  /** Where the message that is being written starts, which is also where the whole ones end. */
  private int start;

  private @Nullable ChannelFuture sending;
  private BooleanSupplier stopped = () -> true;

  Replies(Channel channel) {
    this.channel = channel;
  }

  /** A client that does not read is cut off soon after {@code stopped} says so. */
  public void giveUpWhen(BooleanSupplier stopped) {
    this.stopped = stopped;
  }

  /** Starts a message, and drops one that was left unfinished. */
  public ByteBuf begin(char type) {
    return buffer.writerIndex(start).writeByte(type).writeInt(0);
  }

  public void end() {
    buffer.setInt(start + 1, buffer.writerIndex() - start - 1);
    start = buffer.writerIndex();
  }

  public void signal(char type) {
    var unused = begin(type);
    end();
  }

  public void strings(char type, String... texts) {
    ByteBuf message = begin(type);
    for (String text : texts) {
      string(message, text);
    }
    end();
  }

  public static void string(ByteBuf message, String text) {
    message.writeCharSequence(text.replace('\0', ' '), UTF_8);
    message.writeByte(0);
  }

  public void notice(String severity, String message) {
    String state = severity.equals("WARNING") ? "01000" : "00000";
    strings('N', "S" + severity, "V" + severity, "C" + state, "M" + message, "");
  }

  /**
   * Reports a failure. Tarn's own code goes in the field for the routine.
   *
   * @param query the text that the failure's position counts in
   * @param addition follows the message
   */
  public void error(TarnException failure, String query, String addition) {
    report("ERROR", failure, query, addition);
  }

  private void report(String severity, TarnException failure, String query, String addition) {
    List<String> fields = new ArrayList<>(List.of("S" + severity, "V" + severity));
    fields.add("C" + SqlState.of(failure));
    String message = failure.getMessage();
    Matcher located = LOCATED.matcher(message);
    if (located.lookingAt()) {
      message = message.substring(located.end());
      int offset =
          offset(query, Integer.parseInt(located.group(1)), Integer.parseInt(located.group(2)));
      // Any other failure has only the place where its statement starts.
      if (offset > 1 && failure.code() == ErrorCode.SYNTAX_ERROR && !message.contains("\nLINE ")) {
        fields.add("P" + offset);
      }
    }
    fields.add("M" + message + addition);
    // Drivers know by this routine's name that they should prepare the statement again.
    boolean outdated = SqlState.RESULT_TYPE_CHANGED.marks(failure);
    fields.add("R" + (outdated ? "RevalidateCachedQuery" : failure.code().name()));
    fields.add("");
    strings('E', fields.toArray(String[]::new));
  }

  /** Reports what ends the connection, whatever kind of failure it is. */
  public void fatal(TarnException failure) {
    report("FATAL", failure, "", "");
  }

  private static int offset(String query, int line, int column) {
    int lineStart = 0;
    for (int i = 1; i < line; i++) {
      lineStart = query.indexOf('\n', lineStart) + 1;
    }
    return query.isEmpty() ? 0 : query.codePointCount(0, lineStart) + column;
  }

  /** A place that {@link #takeBack} can return to, until the next send. */
  public int mark() {
    return start;
  }

  public void takeBack(int mark) {
    start = mark;
  }

  public void sendIfFull() {
    if (start >= SEND_AT_BYTES) {
      send();
    }
  }

  /** Sends the whole messages, once those before them have left. */
  public void send() {
    awaitSent();
    if (start > 0) {
      sending = channel.writeAndFlush(channel.alloc().ioBuffer(start).writeBytes(buffer, 0, start));
      start = 0;
      if (buffer.capacity() > 4 * SEND_AT_BYTES) {
        buffer = Unpooled.buffer();
      }
    }
  }

  /** Sends what there is, if the client takes it soon, and closes the connection. */
  public void sendAndClose() {
    stopped = () -> true;
    try {
      send();
      awaitSent();
    } catch (TarnException alreadyGone) {
      // There is no one left to tell.
    } finally {
      var unused = channel.close();
    }
  }

  private void awaitSent() {
    ChannelFuture earlier = sending;
    if (earlier == null) {
      return;
    }
    long polls = 0;
    while (!earlier.awaitUninterruptibly(POLL_MILLIS)) {
      if (stopped.getAsBoolean() && ++polls > POLLS_AFTER_STOP) {
        var unused = channel.close();
        throw Link.lost();
      }
    }
    if (!earlier.isSuccess()) {
      throw Link.lost();
    }
  }
}
