package dev.tarn.engine.statement;

import dev.tarn.core.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as DDL declares it.
 *
 * @param ignoredOptions keywords, such as {@code ENCODING}, that are accepted and have no effect
 */
public record ColumnDefinition(
    String name,
    DataType type,
    boolean nullable,
    @Nullable String defaultExpression,
    List<String> ignoredOptions) {}
