package dev.tarn.engine.advice;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code RECOMMEND ANALYTICAL VIEWS}.
 *
 * @param action {@code create} or {@code drop}
 * @param queries the distinct queries of the history that the view would answer
 * @param queryCount how often they ran
 * @param estimatedSavingMillis how much of the time that they took it would have saved
 */
public record Recommendation(
    String action,
    String name,
    String statement,
    List<String> queries,
    long queryCount,
    @Nullable Long estimatedRows,
    @Nullable Double estimatedSavingMillis,
    String reason) {}
