package dev.tarn.lake.catalog;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** Finds Tarn's names, which ignore case, among a REST catalog's, which do not. */
final class RestNames {
  private final RestClient client;
  // What each name was called when the tables were last listed.
  private volatile @Nullable Map<TableName, TableIdentifier> listed;

  RestNames(RestClient client) {
    this.client = client;
  }

  List<String> schemas() {
    return Stream.concat(
            Stream.of(TableName.DEFAULT_SCHEMA),
            namespaces().stream().map(namespace -> Names.fold(namespace.toString())))
        .distinct()
        .sorted()
        .toList();
  }

  private List<Namespace> namespaces() {
    return client
        .call((catalog, context) -> catalog.listNamespaces(context, Namespace.empty()))
        .stream()
        .filter(namespace -> !namespace.equals(RestRecords.NAMESPACE))
        .toList();
  }

  Namespace namespace(String schema) {
    return namespaces().stream()
        .filter(namespace -> Names.same(namespace.toString(), schema))
        .max(Comparator.comparing(Namespace::toString))
        .orElse(Namespace.of(schema));
  }

  Map<TableName, TableIdentifier> list() {
    Map<TableName, TableIdentifier> names = new HashMap<>();
    for (Namespace namespace : namespaces()) {
      // Of names that differ only in case, the one in lower case comes last.
      client.call((catalog, context) -> catalog.listTables(context, namespace)).stream()
          .sorted(Comparator.comparing(TableIdentifier::toString))
          .forEach(table -> names.put(new TableName(namespace.toString(), table.name()), table));
    }
    listed = names;
    return names;
  }

  Optional<TableOperations> load(TableName name) {
    TableIdentifier plain = TableIdentifier.of(name.schema(), name.name());
    if (plain.namespace().equals(RestRecords.NAMESPACE)) {
      return Optional.empty();
    }
    return client
        .load(plain)
        .or(
            () ->
                Optional.of(identifier(name))
                    .filter(other -> !other.equals(plain))
                    .flatMap(client::load));
  }

  TableIdentifier identifier(TableName name) {
    Map<TableName, TableIdentifier> known = listed;
    return (known == null ? list() : known)
        .getOrDefault(name, TableIdentifier.of(name.schema(), name.name()));
  }

  void forgetListing() {
    listed = null;
  }
}
