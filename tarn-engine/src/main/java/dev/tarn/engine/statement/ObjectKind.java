package dev.tarn.engine.statement;

/** What a name in a schema can stand for. */
public enum ObjectKind {
  TABLE("a table"),
  VIEW("a plain view"),
  ANALYTICAL_VIEW("an analytical view");

  private final String phrase;

  ObjectKind(String phrase) {
    this.phrase = phrase;
  }

  /** The kind in a sentence. */
  public String phrase() {
    return phrase;
  }

  /** The kind in a statement. */
  public String keywords() {
    return name().replace('_', ' ');
  }
}
