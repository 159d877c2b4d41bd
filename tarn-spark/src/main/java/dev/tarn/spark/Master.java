package dev.tarn.spark;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What {@code --spark} names.
 *
 * @param standalone the addresses of a standalone cluster's masters; none for any other kind
 */
record Master(String text, List<InetSocketAddress> standalone) {
  private static final Pattern LOCAL =
      Pattern.compile(
          "local(\\[(\\*|[1-9]\\d*)(\\s*,\\s*\\d+)?])?"
              + "|local-cluster\\[\\s*\\d+\\s*,\\s*\\d+\\s*,\\s*\\d+\\s*]");
  private static final Pattern ADDRESS =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:]+]):(\\d{1,5})/?");
  private static final String STANDALONE = "spark://";
  private static final int CONNECT_MILLIS = 5000;

  static Master parse(String text) {
    if (LOCAL.matcher(text).matches() || text.equals("yarn") || text.startsWith("k8s://")) {
      return new Master(text, List.of());
    }
    if (!text.startsWith(STANDALONE)) {
      throw invalid(text);
    }
    List<InetSocketAddress> addresses = new ArrayList<>();
    for (String each : text.substring(STANDALONE.length()).split(",", -1)) {
      Matcher address = ADDRESS.matcher(each);
      if (!address.matches() || Integer.parseInt(address.group(2)) > 65_535) {
        throw invalid(text);
      }
      addresses.add(new InetSocketAddress(address.group(1), Integer.parseInt(address.group(2))));
    }
    return new Master(text, addresses);
  }

  private static TarnException invalid(String text) {
    return new TarnException(
        ErrorCode.INVALID_OPTION,
        "--spark cannot be '%s': give spark://HOST:PORT, local[THREADS],"
            + " local-cluster[WORKERS,CORES,MB], yarn or k8s://URL",
        text);
  }

  /** Spark itself would try for a minute, and then not say why it gave up. */
  void checkReachable() {
    IOException failure = null;
    for (InetSocketAddress address : standalone) {
      try (Socket socket = new Socket()) {
        socket.connect(address, CONNECT_MILLIS);
        return;
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw new TarnException(
          ErrorCode.SPARK_FAILED,
          failure,
          "Cannot reach the Spark master %s (%s), so nothing was run: start it, or leave out --spark"
              + " to work on this machine",
          text,
          failure instanceof UnknownHostException ? "unknown host" : failure.getMessage());
    }
  }

  /** Spark's properties that suit this master, unless the user sets them. */
  Map<String, String> defaults() {
    Map<String, String> defaults = new HashMap<>();
    defaults.put("spark.app.name", "Tarn");
    defaults.put("spark.ui.enabled", "false");
    defaults.put("spark.ui.showConsoleProgress", "false");
    if (text.startsWith("local")) {
      defaults.put("spark.tarn.sharedInstallation", "true");
    }
    if (text.startsWith("local") || isOnLoopback()) {
      defaults.put("spark.driver.host", "127.0.0.1");
      defaults.put("spark.driver.bindAddress", "127.0.0.1");
    }
    // A worker cannot tell this from a home that holds only jars.
    defaults.put("spark.executorEnv.SPARK_SCALA_VERSION", "2.13");
    return defaults;
  }

  private boolean isOnLoopback() {
    return !standalone.isEmpty()
        && standalone.stream()
            .allMatch(each -> !each.isUnresolved() && each.getAddress().isLoopbackAddress());
  }
}
