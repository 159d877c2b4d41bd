package dev.tarn.server.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class GuessesTest {
  private Instant now = Instant.EPOCH;
  private final Guesses guesses = new Guesses(() -> now);

  @Test
  void afterTheFreeOnesEachGuessWaitsForAPause() {
    for (int i = 0; i < Guesses.FREE; i++) {
      guess("wrong " + i);
    }
    assertThatThrownBy(() -> guesses.requireTurn("here", "ANN")).hasMessageContaining("in 5 s");
    guesses.requireTurn("there", "ann");
    guesses.requireTurn("here", "bo");

    now = now.plus(Guesses.PAUSE);
    guess("one more");
    assertThatThrownBy(() -> guess("and another")).hasMessageContaining("in 5 s");
  }

  @Test
  void guessesMadeAtOnceAreAllPaidFor() {
    for (int i = 0; i < Guesses.FREE + 3; i++) {
      guesses.noteWrong("here", "ann", "wrong " + i);
    }
    assertThatThrownBy(() -> guess("next")).hasMessageContaining("in 20 s");
  }

  @Test
  void aRepeatedOldPasswordLocksNobodyOut() {
    for (int i = 0; i < 3 * Guesses.FREE; i++) {
      assertThatCode(() -> guess("old")).doesNotThrowAnyException();
    }
  }

  @Test
  void aClientThatKeepsFailingInTheQueueDelaysTheRightPasswordByOneTurn() {
    for (int i = 0; i < 3 * Guesses.FREE; i++) {
      now = now.plus(guesses.queue("here", "ann", false));
    }
    assertThat(now).isEqualTo(Instant.EPOCH.plus(Guesses.PAUSE.multipliedBy(2 * Guesses.FREE)));
    assertThat(guesses.queue("here", "ann", true)).isEqualTo(Guesses.PAUSE);
    assertThat(guesses.queue("here", "ann", true)).isEqualTo(Guesses.PAUSE);
  }

  private void guess(String password) {
    guesses.requireTurn("here", "ann");
    guesses.noteWrong("here", "ann", password);
  }
}
