package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.ingest.changelog.DocumentEdit;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonParser;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A list or JSON value from the table, opened up so that a log's edits can be applied to it. */
final class StoredDocument {
  private static final int MAX_LIST_LENGTH = 1_500_000;

  private final InputRecord record;
  private final Part root;

  /** A node of the record, until an edit opens it into fields or items. */
  private static final class Part {
    int node;
    @Nullable Map<String, Part> fields;
    @Nullable List<Part> items;

    Part(int node) {
      this.node = node;
    }
  }

  StoredDocument(InputRecord record, DataType type, @Nullable Object stored) {
    this.record = record;
    this.root = new Part(add(type, stored));
  }

  void apply(DocumentEdit edit) {
    FieldPath path = edit.path();
    boolean resize = edit.kind() == DocumentEdit.Kind.RESIZE;
    Part part = root;
    for (int i = 0; i < path.length(); i++) {
      open(part);
      if (edit.kind() == DocumentEdit.Kind.REMOVE
          && part.fields != null
          && (i == path.length() - 1 || !part.fields.containsKey(path.step(i)))) {
        part.fields.remove(path.step(i));
        return;
      }
      part = child(part, path.step(i));
    }
    if (resize) {
      open(part);
      if (part.items == null) {
        throw RecordException.invalid("the log changes the length of what is not a stored list");
      }
      resize(part.items, edit.value());
    } else {
      part.node = edit.kind() == DocumentEdit.Kind.SET ? edit.value() : record.add(NodeKind.NULL);
      part.fields = null;
      part.items = null;
    }
  }

  /** Adds the value as it now is to the record. */
  int toNode() {
    return write(root);
  }

  private Part child(Part parent, String step) {
    if (parent.items == null) {
      return requireNonNull(parent.fields).computeIfAbsent(step, name -> nothing());
    }
    if (!step.matches("\\d{1,7}")) {
      throw RecordException.invalid("the log sets the field %s of a stored list", step);
    }
    int index = Integer.parseInt(step);
    resize(parent.items, Math.max(parent.items.size(), index + 1));
    return parent.items.get(index);
  }

  private void resize(List<Part> items, int length) {
    if (length > MAX_LIST_LENGTH) {
      throw RecordException.invalid("the log makes a list longer than %d items", MAX_LIST_LENGTH);
    }
    items.subList(Math.min(length, items.size()), items.size()).clear();
    while (items.size() < length) {
      items.add(nothing());
    }
  }

  private Part nothing() {
    return new Part(record.add(NodeKind.NULL));
  }

  private void open(Part part) {
    if (part.fields != null || part.items != null) {
      return;
    }
    if (record.is(part.node, NodeKind.ARRAY)) {
      part.items =
          new ArrayList<>(Arrays.stream(record.children(part.node)).mapToObj(Part::new).toList());
    } else if (record.is(part.node, NodeKind.OBJECT) || record.is(part.node, NodeKind.NULL)) {
      part.fields = new LinkedHashMap<>();
      for (int field : record.children(part.node)) {
        part.fields.put(record.name(field), new Part(field));
      }
    } else {
      throw RecordException.invalid("the log changes a part of a stored value that has no parts");
    }
  }

  private int write(Part part) {
    if (part.fields == null && part.items == null) {
      return record.copy(part.node);
    }
    int node = record.add(part.items != null ? NodeKind.ARRAY : NodeKind.OBJECT);
    if (part.items != null) {
      part.items.forEach(this::write);
    } else {
      requireNonNull(part.fields)
          .forEach((name, field) -> record.setName(write(field), Name.of(name)));
    }
    record.close(node);
    return node;
  }

  private int add(DataType type, @Nullable Object value) {
    int node = record.add(NodeKind.NULL);
    if (value instanceof List<?> items) {
      int[] added = items.stream().mapToInt(item -> add(type.itemType(), item)).toArray();
      int list = record.add(NodeKind.ARRAY);
      Arrays.stream(added).forEach(record::copy);
      record.close(list);
      return list;
    }
    if (value instanceof ByteBuffer) {
      record.setBytes(node, NodeKind.BYTES, Values.bytes(value));
    } else if (value instanceof String text) {
      record.setText(node, NodeKind.STRING, text);
      return type.kind() == DataType.Kind.JSON ? new JsonParser(record).parseText(node) : node;
    } else if (value != null) {
      record.setText(node, NodeKind.STRING, Values.literal(type, value).replace("'", ""));
    }
    return node;
  }
}
