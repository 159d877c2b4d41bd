package dev.tarn.s3;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.lake.io.ObjectStoreProvider;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.DelegateFileIO;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Iceberg's {@code S3FileIO}, on a client that looks only where {@link S3Identity} allows. */
public final class S3Provider implements ObjectStoreProvider {
  @Override
  public DelegateFileIO open(Map<String, String> settings) {
    // Iceberg and the SDK find their parts by name, and this module has a class loader of its own.
    Thread thread = Thread.currentThread();
    ClassLoader callers = thread.getContextClassLoader();
    thread.setContextClassLoader(S3Provider.class.getClassLoader());
    try {
      return connect(settings);
    } finally {
      thread.setContextClassLoader(callers);
    }
  }

  private static DelegateFileIO connect(Map<String, String> relative) {
    Map<String, String> properties = new HashMap<>();
    relative.forEach((key, value) -> properties.put("s3." + key, value));
    Settings settings = Settings.of(properties);
    Optional<String> endpoint = settings.get(S3FileIOProperties.ENDPOINT);
    if (endpoint.isPresent() && !endpoint.get().matches("https?://[^\\s/@]+(/\\S*)?")) {
      throw settings.invalid(S3FileIOProperties.ENDPOINT, "a URL such as https://host:9000");
    }
    // Few stores other than Amazon's have a host name for each bucket.
    boolean pathStyle = settings.flag(S3FileIOProperties.PATH_STYLE_ACCESS, endpoint.isPresent());
    properties.put(S3FileIOProperties.PATH_STYLE_ACCESS, Boolean.toString(pathStyle));
    properties.put("init-creation-stacktrace", "false");
    S3Client client = client(settings, properties, endpoint.isEmpty());
    S3FileIO io =
        new S3FileIO(
            () -> client,
            () -> {
              throw new TarnException(
                  ErrorCode.INVALID_SETTING,
                  "Tarn has no asynchronous S3 client: remove the s3 setting that asks for one");
            });
    io.initialize(properties);
    return io;
  }

  private static S3Client client(
      Settings settings, Map<String, String> properties, boolean amazon) {
    S3Identity identity = new S3Identity(settings, ProfileFile::defaultProfileFile);
    S3FileIOProperties iceberg;
    try {
      iceberg = new S3FileIOProperties(properties);
    } catch (RuntimeException e) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING, e, "The s3 settings are wrong: %s", e.getMessage());
    }
    Optional<Region> region = identity.region();
    return S3Client.builder()
        .applyMutation(new HttpClientProperties(properties)::applyHttpClientConfigurations)
        .applyMutation(iceberg::applyEndpointConfigurations)
        .applyMutation(iceberg::applyServiceConfigurations)
        .applyMutation(iceberg::applyRetryConfigurations)
        .credentialsProvider(identity.credentials())
        .region(region.orElse(Region.US_EAST_1))
        .crossRegionAccessEnabled(
            iceberg.isCrossRegionAccessEnabled() || (amazon && region.isEmpty()))
        // The mode "auto", which the environment can choose, asks the instance for its region.
        .defaultsMode(DefaultsMode.STANDARD)
        .build();
  }
}
