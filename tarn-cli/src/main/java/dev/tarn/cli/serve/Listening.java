package dev.tarn.cli.serve;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that say where a server listens. */
public final class Listening {
  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "The address to listen on; 0.0.0.0 is all. Default: 127.0.0.1.")
  private String host = "127.0.0.1";

  @Option(
      names = "--pg-port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The port for Postgres clients; 0 is any free one. Default: 5433.")
  private int pgPort = 5433;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The port for HTTP and the console; 0 is any free one. Default: 8470.")
  private int httpPort = 8470;

  String host() {
    return host;
  }

  int pgPort() {
    return pgPort;
  }

  int httpPort() {
    return httpPort;
  }

  static final class Port implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 65_535) {
        throw new TypeConversionException("'" + text + "' is not a port: give 0 to 65535");
      }
      return Integer.valueOf(text);
    }
  }
}
