package dev.tarn.engine.routing;

import static java.util.Objects.requireNonNull;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Equalities;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.block.Join.Input;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.block.Wording;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.rollup.Rollup;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Decides from the two queries alone whether a view's states can answer a block. */
public final class ViewMatcher {
  // Many copies of one table can be paired in very many ways.
  private static final int MAX_PAIRINGS = 24;

  private final Oracle oracle;
  private final Implication implication;

  public ViewMatcher(Oracle oracle) {
    this.oracle = oracle;
    this.implication = new Implication(oracle);
  }

  /** Throws {@link NotUnderstood} with the reason if they cannot. */
  public Rollup match(Block query, ViewPlan view) {
    if (!query.aggregates() && view.block().aggregates()) {
      throw new NotUnderstood("the query needs single rows, and the view holds groups");
    }
    List<List<Integer>> pairings = new ArrayList<>();
    pair(query.join().inputs(), view.inputs(), new ArrayList<>(), pairings);
    NotUnderstood refusal = null;
    for (List<Integer> pairing : pairings) {
      try {
        List<Integer> viewFirst =
            Stream.concat(
                    pairing.stream(), IntStream.range(0, query.join().inputs().size()).boxed())
                .distinct()
                .toList();
        return matchInOrder(query.reordered(viewFirst), view);
      } catch (NotUnderstood reason) {
        refusal = reason;
      }
    }
    throw refusal == null ? unpaired(query, view) : refusal;
  }

  private static void pair(
      List<Input> query, List<Input> view, List<Integer> chosen, List<List<Integer>> found) {
    if (chosen.size() == view.size()) {
      found.add(List.copyOf(chosen));
      return;
    }
    Input wanted = view.get(chosen.size());
    for (int i = 0; i < query.size() && found.size() < MAX_PAIRINGS; i++) {
      if (!chosen.contains(i)
          && query.get(i).name().equals(wanted.name())
          && query.get(i).isOuter() == wanted.isOuter()) {
        chosen.add(i);
        pair(query, view, chosen, found);
        chosen.remove(chosen.size() - 1);
      }
    }
  }

  private static NotUnderstood unpaired(Block query, ViewPlan view) {
    return new NotUnderstood(
        view.inputs().stream()
            .map(Input::name)
            .filter(
                name ->
                    query.join().inputs().stream().noneMatch(input -> input.name().equals(name)))
            .findFirst()
            .map(name -> "it reads " + name + ", and the query does not")
            .orElse(
                "it joins its tables in another way than the query, such as an outer join for an inner one"));
  }

  private Rollup matchInOrder(Block query, ViewPlan view) {
    Equalities same = view.equalities();
    Equalities queryEqualities = new Equalities(query.join());
    List<Input> inputs =
        query.join().inputs().stream().map(input -> input.mapConditions(same::canonical)).toList();
    List<Expr> asked =
        query.join().predicates().stream()
            .filter(predicate -> !(same.links(predicate) && same.imply(predicate)))
            .map(same::canonical)
            .toList();
    List<Expr> applied = view.block().join().predicates();

    for (int i = 0; i < view.inputs().size(); i++) {
      List<Expr> on = view.inputs().get(i).on();
      if (on != null && !Set.copyOf(on).equals(Set.copyOf(requireNonNull(inputs.get(i).on())))) {
        throw new NotUnderstood("it joins " + inputs.get(i).name() + " on other conditions");
      }
    }
    for (Expr predicate : applied) {
      if (same.links(predicate)
          ? !queryEqualities.imply(predicate)
          : !implication.follows(predicate, asked)) {
        throw new NotUnderstood("it keeps only rows where " + Wording.of(predicate));
      }
    }
    List<Expr> residual =
        asked.stream().filter(predicate -> !implication.follows(predicate, applied)).toList();
    return new Rollup(
        query.over(new Join(inputs, asked), same::canonical),
        view.inputs().size(),
        residual,
        view.layout(),
        oracle);
  }
}
