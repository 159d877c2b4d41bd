package dev.tarn.engine.materialized;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A query that can be computed in parts: run over each part of one input, it gives partial results
 * that merge into the whole.
 *
 * @param inputs the SQL of the inputs for which this holds, as it stands in the query
 */
public record Divisible(String sql, List<String> inputs) {
  /** A query over this one whose results merge likewise. */
  public Divisible map(UnaryOperator<String> wrap) {
    return new Divisible(wrap.apply(sql), inputs);
  }
}
