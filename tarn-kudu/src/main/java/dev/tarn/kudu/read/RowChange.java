package dev.tarn.kudu.read;

import dev.tarn.kudu.value.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What became of one key. A side is null where there is no row. */
public record RowChange(
    Key key, @Nullable List<@Nullable Object> before, @Nullable List<@Nullable Object> after) {}
