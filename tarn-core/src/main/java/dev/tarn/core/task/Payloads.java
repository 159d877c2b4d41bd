package dev.tarn.core.task;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.Values;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns tasks and their results into bytes, for processes that run the same release. Nothing stored
 * may depend on the format.
 *
 * <p>A plain value is whatever Java can serialize, or a record, collection, {@link Optional},
 * {@link Path}, {@link Charset} or {@link ByteBuffer} of plain values. So the records that describe
 * a table need not know that they travel.
 */
public final class Payloads {
  private Payloads() {}

  public static byte[] write(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new Output(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot send " + value.getClass().getName(), e);
    }
    return bytes.toByteArray();
  }

  static Object read(byte[] bytes) {
    try (ObjectInputStream in = new Input(new ByteArrayInputStream(bytes))) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new TarnException(
          ErrorCode.SPARK_FAILED,
          e,
          "The driver and an executor do not understand each other (%s): give them the same release"
              + " of Tarn",
          e);
    }
  }

  /** Travels in place of a value that is not serializable itself. */
  private record StandIn(Class<?> type, List<@Nullable Object> parts) implements Serializable {
    static Object of(Object value) throws ReflectiveOperationException {
      if (value instanceof Record) {
        List<@Nullable Object> parts = new ArrayList<>();
        for (RecordComponent component : value.getClass().getRecordComponents()) {
          Method accessor = component.getAccessor();
          accessor.setAccessible(true);
          parts.add(accessor.invoke(value));
        }
        return new StandIn(value.getClass(), parts);
      }
      if (value instanceof Optional<?> optional) {
        return new StandIn(Optional.class, Collections.singletonList(optional.orElse(null)));
      }
      if (value instanceof Path path) {
        return new StandIn(Path.class, List.of(path.toString()));
      }
      if (value instanceof Charset charset) {
        return new StandIn(Charset.class, List.of(charset.name()));
      }
      if (value instanceof ByteBuffer buffer) {
        return new StandIn(ByteBuffer.class, List.of(Values.bytes(buffer)));
      }
      return value instanceof List<?> view ? new ArrayList<>(view) : value;
    }

    Object value() throws ReflectiveOperationException {
      if (type.isRecord()) {
        Constructor<?> constructor =
            type.getDeclaredConstructor(
                Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
        constructor.setAccessible(true);
        return constructor.newInstance(parts.toArray());
      }
      if (type == Optional.class) {
        return Optional.ofNullable(parts.get(0));
      }
      Object part = requireNonNull(parts.get(0));
      if (type == ByteBuffer.class) {
        return ByteBuffer.wrap((byte[]) part);
      }
      return type == Path.class ? Path.of((String) part) : Charset.forName((String) part);
    }
  }

  private static final class Output extends ObjectOutputStream {
    Output(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object value) throws IOException {
      try {
        return value instanceof Serializable ? value : StandIn.of(value);
      } catch (ReflectiveOperationException e) {
        throw new IOException(e);
      }
    }
  }

  private static final class Input extends ObjectInputStream {
    Input(InputStream in) throws IOException {
      super(in);
      enableResolveObject(true);
    }

    @Override
    protected Object resolveObject(Object value) throws IOException {
      try {
        return value instanceof StandIn standIn ? standIn.value() : value;
      } catch (ReflectiveOperationException e) {
        throw new IOException(e);
      }
    }
  }
}
