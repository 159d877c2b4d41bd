package dev.tarn.server.http;

import dev.tarn.core.settings.Settings;
import dev.tarn.core.table.Names;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where HTTP listens, and its limits.
 *
 * @param hostNames the names that requests may use for the server, in lower case
 */
public record HttpOptions(
    InetSocketAddress address,
    @Nullable SSLContext tls,
    Set<String> hostNames,
    int maxRequests,
    int maxPosts,
    SizeLimit sqlSize,
    SizeLimit postSize) {
  public static final String MAX_POSTS = "server.http.max-posts";

  static final String HOSTS = "server.http.hosts";
  public static final String MAX_REQUESTS = "server.http.max-requests";

  private static final String SQL_SIZE = "server.http.max-sql-size";
  private static final String POST_SIZE = "server.http.max-post-size";

  public static HttpOptions from(
      Settings settings, InetSocketAddress address, @Nullable SSLContext tls) {
    Set<String> names = new HashSet<>();
    for (String name :
        (address.getHostString() + "," + settings.get(HOSTS).orElse("")).split(",", -1)) {
      names.add(Names.fold(name.strip()));
    }
    return new HttpOptions(
        address,
        tls,
        names,
        positive(settings, MAX_REQUESTS, 128),
        positive(settings, MAX_POSTS, 16),
        new SizeLimit(
            settings.bytes(SQL_SIZE, 16 << 20), "post large data as records, or raise " + SQL_SIZE),
        new SizeLimit(
            settings.bytes(POST_SIZE, 64 << 20),
            "send the records in several posts, or raise " + POST_SIZE));
  }

  private static int positive(Settings settings, String key, int otherwise) {
    int count = settings.count(key, otherwise);
    if (count < 1 || count > 10_000) {
      throw settings.invalid(key, "a whole number from 1 to 10000");
    }
    return count;
  }
}
