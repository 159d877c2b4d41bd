package dev.tarn.core.store;

import dev.tarn.core.table.TableName;
import java.util.List;

/**
 * A named query that stores no rows.
 *
 * @param defaultSchema where the query's unqualified names are looked up
 * @param columnNames names for the query's first columns, where the DDL gives them
 */
public record PlainView(
    TableName name, String sql, String defaultSchema, List<String> columnNames) {}
