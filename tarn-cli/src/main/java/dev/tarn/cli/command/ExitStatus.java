package dev.tarn.cli.command;

/** How a command ended. */
public final class ExitStatus {
  public static final int DONE = 0;
  public static final int FAILED = 1;
  public static final int WRONG_USAGE = 2;

  /** Done, but some records went to {@code sys.errors}. */
  public static final int RECORDS_SET_ASIDE = 3;

  private ExitStatus() {}
}
