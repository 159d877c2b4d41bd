package dev.tarn.embedded.jdbc;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.nio.Buffer;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Opens the warehouse in a folder, in this process: {@code jdbc:tarn:DIR}. */
public final class TarnDriver implements Driver {
  static final String PREFIX = "jdbc:tarn:";
  static final int MAJOR_VERSION = 0;
  static final int MINOR_VERSION = 1;

  static {
    try {
      DriverManager.registerDriver(new TarnDriver());
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public @Nullable Connection connect(String url, @Nullable Properties properties)
      throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    try {
      requireOpenBuffers();
      return JdbcConnection.open(url, properties == null ? new Properties() : properties);
    } catch (RuntimeException failure) {
      throw Facade.translate(failure);
    }
  }

  /** Arrow would otherwise fail at the first row, in a static initializer. */
  private static void requireOpenBuffers() {
    if (!Buffer.class.getModule().isOpen("java.nio", TarnDriver.class.getModule())) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          "Tarn needs the Java option --add-opens=java.base/java.nio=ALL-UNNAMED: put it on the"
              + " java command line, or in JDK_JAVA_OPTIONS");
    }
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties properties) {
    return JdbcConnection.SETTINGS.stream()
        .map(name -> new DriverPropertyInfo(name, null))
        .toArray(DriverPropertyInfo[]::new);
  }

  @Override
  public int getMajorVersion() {
    return MAJOR_VERSION;
  }

  @Override
  public int getMinorVersion() {
    return MINOR_VERSION;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException("Tarn logs through SLF4J");
  }
}
