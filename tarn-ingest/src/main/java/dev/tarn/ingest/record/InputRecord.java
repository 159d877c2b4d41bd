package dev.tarn.ingest.record;

import dev.tarn.core.type.DataType;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One record of any format, as a flat index over its bytes. A reader fills the same instance again
 * and again, so reading allocates nothing for a cell or a row.
 *
 * <p>A node is a number. Nodes lie in document order, and each knows where its subtree ends. The
 * bytes hold the record as it was read, after those of its template if it has one; text that had to
 * be rewritten follows. Accessors that look for something take {@link #NONE} and pass it on, so
 * that lookups can be chained.
 */
public final class InputRecord {
  public static final int NONE = -1;
  public static final int MAX_BYTES = 64 << 20;
  public static final int MAX_DEPTH = 128;

  /** A node takes more room than its text may, so their number has a limit of its own. */
  private static final int MAX_NODES = 1 << 21;

  private static final NodeKind[] KINDS = NodeKind.values();
  private static final int KIND = 0;
  private static final int NAME_START = 1;
  private static final int NAME_END = 2;
  private static final int START = 3;
  private static final int END = 4;
  private static final int SUBTREE_END = 5;
  private static final int SLOTS = 6;

  private byte[] bytes;
  private int size;
  private int rawStart;
  private int rawLength;
  private @Nullable Template template;
  private @Nullable InputRecord modelInBytes;
  // Whether the nodes differ from that model's in more than its holes.
  private boolean edited;
  private int[] nodes;
  private int count;
  private @Nullable DataType[] declared = new DataType[0];
  private boolean anyDeclared;
  private int root;
  private int attributes = NONE;

  public InputRecord() {
    this(4096, 64);
  }

  private InputRecord(int byteCapacity, int nodeCapacity) {
    this.bytes = new byte[byteCapacity];
    this.nodes = new int[nodeCapacity * SLOTS];
  }

  /** A copy that takes no more room than it needs. */
  public InputRecord duplicate() {
    InputRecord copy = new InputRecord(size + Long.BYTES, count + 1);
    copy.copyFrom(this);
    return copy;
  }

  public void copyFrom(InputRecord other) {
    clear();
    append(other.bytes, 0, other.size);
    if (nodes.length < other.count * SLOTS) {
      nodes = new int[other.count * SLOTS];
    }
    System.arraycopy(other.nodes, 0, nodes, 0, other.count * SLOTS);
    count = other.count;
    rawStart = other.rawStart;
    rawLength = other.rawLength;
    setRoot(other.root, other.attributes);
    for (int node = 0; other.anyDeclared && node < count; node++) {
      declare(node, other.declaredType(node));
    }
  }

  /** About how many bytes of memory it takes. */
  public long footprint() {
    return 128L + bytes.length + (long) Integer.BYTES * (nodes.length + declared.length);
  }

  public void clear() {
    if (anyDeclared) {
      Arrays.fill(declared, 0, Math.min(count, declared.length), null);
    }
    anyDeclared = false;
    size = 0;
    rawLength = 0;
    rawStart = 0;
    template = null;
    modelInBytes = null;
    count = 0;
    root = 0;
    attributes = NONE;
  }

  /** Stores the record as it was read. It must be the first thing stored. */
  public void setRaw(byte[] source, int from, int to) {
    size = 0;
    rawStart = 0;
    modelInBytes = null;
    append(source, from, to);
    rawLength = size;
  }

  /**
   * Starts as a template's model. The caller fills the holes, and then calls {@link
   * #setRawAfterModel}.
   */
  @SuppressWarnings("ReferenceEquality") // Only the very same model need not be copied again.
  void startFrom(Template like) {
    InputRecord model = like.model;
    boolean copied = modelInBytes == model;
    clear();
    if (!copied) {
      append(model.bytes, 0, model.size);
    }
    if (!copied || edited) {
      if (nodes.length < model.count * SLOTS) {
        nodes = new int[model.count * SLOTS];
      }
      System.arraycopy(model.nodes, 0, nodes, 0, model.count * SLOTS);
    }
    size = model.size;
    rawStart = size;
    count = model.count;
    template = like;
    modelInBytes = model;
  }

  void setRawAfterModel(byte[] source, int from, int to) {
    append(source, from, to);
    rawLength = to - from;
  }

  /** Says that all changes since {@link #startFrom} have filled holes. */
  void holesFilled() {
    edited = false;
  }

  /** The template from which a node comes. Its records all have their fields at the same nodes. */
  public @Nullable Template templateOf(int node) {
    return template != null && node < template.model.count ? template : null;
  }

  /** The record as it was read, or as JSON if its format is binary. */
  public String rawText() {
    return rawLength > 0
        ? new String(bytes, rawStart, rawLength, StandardCharsets.UTF_8)
        : JsonText.of(this, root);
  }

  public int rawStart() {
    return rawStart;
  }

  /**
   * How many {@link #bytes} from {@link #rawStart} are the record as read: none for a binary
   * format.
   */
  public int rawLength() {
    return rawLength;
  }

  /** Valid until something is added. */
  public byte[] bytes() {
    return bytes;
  }

  public int root() {
    return root;
  }

  /** Names the record's value and the object that holds its header attributes. */
  public void setRoot(int value, int headerAttributes) {
    root = value;
    attributes = headerAttributes;
  }

  /** A header attribute. In a format without headers it is the field of that name. */
  public int attribute(Name name) {
    return field(attributes == NONE ? root : attributes, name);
  }

  public NodeKind kind(int node) {
    return KINDS[nodes[node * SLOTS + KIND]];
  }

  @SuppressWarnings("EnumOrdinal")
  public boolean is(int node, NodeKind kind) {
    return node != NONE && nodes[node * SLOTS + KIND] == kind.ordinal();
  }

  public boolean isMissingOrNull(int node) {
    return node == NONE || is(node, NodeKind.NULL);
  }

  public boolean isTrue(int node) {
    return is(node, NodeKind.BOOLEAN) && number(node) != 0;
  }

  public int start(int node) {
    return nodes[node * SLOTS + START];
  }

  public int end(int node) {
    return nodes[node * SLOTS + END];
  }

  /** The value of a node that is held as a long. */
  public long number(int node) {
    return ((long) start(node) << 32) | Integer.toUnsignedLong(end(node));
  }

  /** The text of a node that is held as bytes. */
  public String text(int node) {
    return new String(bytes, start(node), end(node) - start(node), StandardCharsets.UTF_8);
  }

  public boolean hasText(int node, Name text) {
    return node != NONE && kind(node).isText() && matches(start(node), end(node), text);
  }

  /** Whether two values are spelled alike. */
  public boolean sameValue(int left, int right) {
    if (right == NONE || kind(left) != kind(right)) {
      return false;
    }
    return switch (kind(left)) {
      case STRING, CELL, CHARACTER, NUMBER, BYTES ->
          Arrays.equals(bytes, start(left), end(left), bytes, start(right), end(right));
      case OBJECT, ARRAY -> JsonText.of(this, left).equals(JsonText.of(this, right));
      default -> number(left) == number(right);
    };
  }

  public String name(int node) {
    int start = nameStart(node);
    return new String(bytes, start, nameEnd(node) - start, StandardCharsets.UTF_8);
  }

  public boolean hasName(int node, Name name) {
    return matches(nameStart(node), nameEnd(node), name);
  }

  int nameStart(int node) {
    return nodes[node * SLOTS + NAME_START];
  }

  int nameEnd(int node) {
    return nodes[node * SLOTS + NAME_END];
  }

  /** The type that the source gives the node, if it gives any. */
  public @Nullable DataType declaredType(int node) {
    return anyDeclared && node < declared.length ? declared[node] : null;
  }

  public int firstChild(int node) {
    return node != NONE && kind(node).isContainer() && subtreeEnd(node) > node + 1
        ? node + 1
        : NONE;
  }

  public int nextChild(int parent, int child) {
    int next = subtreeEnd(child);
    return next < subtreeEnd(parent) ? next : NONE;
  }

  /** The children of a node, for code that is off the hot path. */
  public int[] children(int node) {
    return IntStream.iterate(firstChild(node), child -> child != NONE, c -> nextChild(node, c))
        .toArray();
  }

  public int field(int object, Name name) {
    Template known = templateOf(object);
    return known != null && is(object, NodeKind.OBJECT)
        ? known.field(object, name)
        : search(object, name);
  }

  private int search(int object, Name name) {
    if (is(object, NodeKind.OBJECT)) {
      int end = subtreeEnd(object);
      for (int child = object + 1; child < end; child = subtreeEnd(child)) {
        if (hasName(child, name)) {
          return child;
        }
      }
    }
    return NONE;
  }

  public int field(int object, String name) {
    return search(object, Name.of(name));
  }

  /** Adds a node without a name. A container is empty until it is {@linkplain #close closed}. */
  public int add(NodeKind kind) {
    return add(kind, 0, 0, 0, 0);
  }

  /** Adds a node whose name and value are given as ranges of the bytes. */
  @SuppressWarnings("EnumOrdinal") // An array of references would cost a write barrier per node.
  public int add(NodeKind kind, int nameStart, int nameEnd, int start, int end) {
    int at = count * SLOTS;
    if (at == nodes.length) {
      growNodes();
    }
    int[] slots = nodes;
    slots[at + KIND] = kind.ordinal();
    slots[at + NAME_START] = nameStart;
    slots[at + NAME_END] = nameEnd;
    slots[at + START] = start;
    slots[at + END] = end;
    slots[at + SUBTREE_END] = count + 1;
    return count++;
  }

  /** Makes all that was added since a container its content. */
  public void close(int container) {
    edited = true;
    nodes[container * SLOTS + SUBTREE_END] = count;
  }

  /** Adds a copy of a subtree, name and all. */
  public int copy(int node) {
    int copy = count;
    for (int source = node, end = subtreeEnd(node); source < end; source++) {
      int added = add(kind(source), nameStart(source), nameEnd(source), start(source), end(source));
      nodes[added * SLOTS + SUBTREE_END] = subtreeEnd(source) - node + copy;
      declare(added, declaredType(source));
    }
    return copy;
  }

  public void setName(int node, Name name) {
    if (templateOf(node) != null) {
      template = null;
    }
    edited = true;
    nodes[node * SLOTS + NAME_START] = append(name.bytes, 0, name.length);
    nodes[node * SLOTS + NAME_END] = size;
  }

  /** Changes a node's kind and keeps its value. A container that becomes a scalar hides its own. */
  @SuppressWarnings("EnumOrdinal")
  public void setKind(int node, NodeKind kind) {
    edited = true;
    nodes[node * SLOTS + KIND] = kind.ordinal();
  }

  void setRange(int node, int start, int end) {
    edited = true;
    nodes[node * SLOTS + START] = start;
    nodes[node * SLOTS + END] = end;
  }

  public void setNumber(int node, NodeKind kind, long value) {
    setKind(node, kind);
    setRange(node, (int) (value >> 32), (int) value);
  }

  public void setBytes(int node, NodeKind kind, byte[] value) {
    setKind(node, kind);
    int start = append(value, 0, value.length);
    setRange(node, start, size);
  }

  public void setText(int node, NodeKind kind, String value) {
    setBytes(node, kind, value.getBytes(StandardCharsets.UTF_8));
  }

  public void declare(int node, @Nullable DataType type) {
    if (type == null && !anyDeclared) {
      return;
    }
    if (node >= declared.length) {
      declared = Arrays.copyOf(declared, nodes.length / SLOTS);
    }
    declared[node] = type;
    anyDeclared = true;
  }

  /** Stores bytes, and returns where they start. */
  public int append(byte[] source, int from, int to) {
    int start = size;
    size += to - from;
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size, bytes.length * 2));
    }
    System.arraycopy(source, from, bytes, start, to - from);
    return start;
  }

  int nodeCount() {
    return count;
  }

  private void growNodes() {
    if (count >= MAX_NODES) {
      throw RecordException.malformed("it has more than the limit of %,d values", MAX_NODES);
    }
    nodes = Arrays.copyOf(nodes, Math.min(count * 2, MAX_NODES) * SLOTS);
  }

  int subtreeEnd(int node) {
    return nodes[node * SLOTS + SUBTREE_END];
  }

  private boolean matches(int start, int end, Name expected) {
    return end - start == expected.length
        && Words.equal(bytes, start, expected.bytes, 0, expected.length);
  }
}
