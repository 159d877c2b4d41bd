package dev.tarn.s3;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProvider;
import software.amazon.awssdk.regions.providers.InstanceProfileRegionProvider;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;

/**
 * Where the credentials and the region come from. The SDK's own search ends by asking instance and
 * container metadata over the network, so it is used only when the settings say so.
 */
final class S3Identity {
  private static final String METADATA = "s3.instance-metadata";
  private static final String KEY = "s3.access-key-id";
  private static final String SECRET = "s3.secret-access-key";

  private final Settings settings;
  private final Supplier<ProfileFile> profiles;
  private final String profileName;
  private final boolean asksMetadata;

  S3Identity(Settings settings, Supplier<ProfileFile> profiles) {
    this.settings = settings;
    this.profiles = profiles;
    this.profileName =
        settings
            .get("s3.profile")
            .orElseGet(ProfileFileSystemSetting.AWS_PROFILE::getStringValueOrThrow);
    this.asksMetadata = settings.flag(METADATA, false);
  }

  AwsCredentialsProvider credentials() {
    AwsCredentialsProvider chain =
        AwsCredentialsProviderChain.builder().credentialsProviders(credentialSources()).build();
    try {
      chain.resolveCredentials();
      return chain;
    } catch (SdkException e) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          e,
          "There are no credentials for S3: set %s and %s, or AWS_ACCESS_KEY_ID and"
              + " AWS_SECRET_ACCESS_KEY, or give a profile keys. %s",
          KEY,
          SECRET,
          asksMetadata
              ? "This machine has no role either"
              : "For a role, such as this machine's, set " + METADATA + ": true");
    }
  }

  Optional<Region> region() {
    for (AwsRegionProvider source : regionSources()) {
      try {
        Region region = source.getRegion();
        if (region != null) {
          return Optional.of(region);
        }
      } catch (SdkException notThere) {
        // The next source may know.
      }
    }
    return Optional.empty();
  }

  /** In the order in which they are asked. Making them asks none. */
  List<AwsCredentialsProvider> credentialSources() {
    if (settings.get(KEY).isPresent() || settings.get(SECRET).isPresent()) {
      return List.of(givenKeys());
    }
    if (asksMetadata) {
      return List.of(
          DefaultCredentialsProvider.builder()
              .profileFile(profiles)
              .profileName(profileName)
              .build());
    }
    List<AwsCredentialsProvider> sources = new ArrayList<>();
    sources.add(SystemPropertyCredentialsProvider.create());
    sources.add(EnvironmentVariableCredentialsProvider.create());
    ProfileFile file = profiles.get();
    if (file.profile(profileName).filter(S3Identity::isSelfContained).isPresent()) {
      sources.add(
          ProfileCredentialsProvider.builder().profileFile(file).profileName(profileName).build());
    }
    return sources;
  }

  List<AwsRegionProvider> regionSources() {
    String given = settings.get("s3.region").orElse("");
    if (!given.isBlank()) {
      return List.of(() -> Region.of(given));
    }
    List<AwsRegionProvider> sources = new ArrayList<>();
    sources.add(new SystemSettingsRegionProvider());
    sources.add(new AwsProfileRegionProvider(profiles, profileName));
    if (asksMetadata) {
      sources.add(new InstanceProfileRegionProvider());
    }
    return sources;
  }

  // For a role or a sign-in, the SDK builds further clients of its own, with its own search.
  private static boolean isSelfContained(Profile profile) {
    return profile.properties().keySet().stream()
        .noneMatch(key -> key.matches("role_arn|credential_source|sso_.*|login_.*"));
  }

  private AwsCredentialsProvider givenKeys() {
    String key = settings.get(KEY).orElse("");
    String secret = settings.get(SECRET).orElse("");
    if (key.isBlank() || secret.isBlank()) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING, "The settings %s and %s go together: give both", KEY, SECRET);
    }
    String token = settings.get("s3.session-token").orElse("");
    return StaticCredentialsProvider.create(
        token.isBlank()
            ? AwsBasicCredentials.create(key, secret)
            : AwsSessionCredentials.create(key, secret, token));
  }
}
