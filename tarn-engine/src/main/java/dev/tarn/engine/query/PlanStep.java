package dev.tarn.engine.query;

/**
 * A row of {@code EXPLAIN}. The step is {@code view}, {@code skipped}, {@code scan} or {@code
 * plan}.
 */
public record PlanStep(String step, String name, String detail) {}
