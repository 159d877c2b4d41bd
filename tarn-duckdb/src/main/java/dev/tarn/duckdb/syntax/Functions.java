package dev.tarn.duckdb.syntax;

import dev.tarn.core.table.Names;
import java.util.Set;

/** What the pinned version of DuckDB's functions do. A test holds these lists to its catalog. */
public final class Functions {
  static final Set<String> AGGREGATES =
      words(
          """
          any_value approx_count_distinct approx_quantile approx_top_k arbitrary arg_max arg_max_null
          arg_max_nulls_last arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg avg
          bit_and bit_or bit_xor bitstring_agg bool_and bool_or combine_aggr corr count count_if
          count_star countif covar_pop covar_samp decimal_average entropy favg first fsum group_concat
          histogram histogram_exact kahan_sum kurtosis kurtosis_pop last list listagg lttb mad max
          max_by mean median min min_by mode product quantile quantile_cont quantile_disc regr_avgx
          regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
          reservoir_quantile sem skewness stddev stddev_pop stddev_samp string_agg sum sum_no_overflow
          sumkahan var_pop var_samp variance variant_group_object
          geomean geometric_mean json_group_array json_group_object json_group_structure
          variant_group_array wavg weighted_avg
          """);

  /** These turn one row into many. */
  static final Set<String> EXPANDING =
      words("unnest unlist generate_subscripts regexp_split_to_table");

  /** These may give another value for each row. */
  static final Set<String> VOLATILE =
      words(
          """
          assert_true current_connection_id current_query current_query_id current_transaction_id
          currval error gen_random_uuid nextval pg_sleep random setseed setval sleep_ms stats uuid
          uuidv4 uuidv7 vector_type write_log
          """);

  /** These are written without parentheses, and keep one value for a whole query. */
  static final Set<String> KEYWORDS =
      words(
          """
          current_catalog current_date current_role current_schema current_time current_timestamp
          current_user localtime localtimestamp session_user
          """);

  /** These keep one value for a whole query. */
  static final Set<String> PER_QUERY =
      words(
          """
          ago current_catalog current_database current_date current_localtime current_localtimestamp
          current_schema current_schemas current_setting get_current_time get_current_timestamp
          getvariable in_search_path now pg_conf_load_time pg_postmaster_start_time today
          transaction_timestamp txid_current
          """);

  private Functions() {}

  /** Whether a name that is no column, such as {@code current_date}, calls a function. */
  public static boolean isKeyword(String name) {
    return KEYWORDS.contains(Names.fold(name));
  }

  static Set<String> words(String text) {
    return Set.of(text.strip().split("\\s+"));
  }
}
