package dev.tarn.cli;

import dev.tarn.core.error.TarnException;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * The command line's logging. Tarn's own warnings, such as that of a failed background task, take a
 * line of standard error; what libraries log is dropped.
 */
public final class Warnings implements SLF4JServiceProvider {
  @Override
  public ILoggerFactory getLoggerFactory() {
    return name -> name.startsWith("dev.tarn.") ? new OneLine() : NOPLogger.NOP_LOGGER;
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0";
  }

  @Override
  public void initialize() {}

  private static final class OneLine extends LegacyAbstractLogger {
    @Override
    protected void handleNormalizedLoggingCall(
        Level level, Marker marker, String format, Object[] arguments, @Nullable Throwable cause) {
      System.err.println(
          "Warning: "
              + MessageFormatter.basicArrayFormat(format, arguments)
              + (cause == null ? "" : ": " + TarnException.from(cause).getMessage()));
    }

    @Override
    protected String getFullyQualifiedCallerName() {
      return OneLine.class.getName();
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return false;
    }

    @Override
    public boolean isInfoEnabled() {
      return false;
    }

    @Override
    public boolean isWarnEnabled() {
      return true;
    }

    @Override
    public boolean isErrorEnabled() {
      return true;
    }
  }
}
