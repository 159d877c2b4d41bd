package dev.tarn.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.settings.Settings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.InstanceProfileRegionProvider;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;

/** Looks at the sources without asking them, so that not even a failing test reaches out. */
class S3IdentityTest {
  private static final String PROFILES =
      """
      [profile keys]
      aws_access_key_id = a
      aws_secret_access_key = b
      [profile instance]
      role_arn = arn:aws:iam::1:role/r
      credential_source = Ec2InstanceMetadata
      [profile assumed]
      role_arn = arn:aws:iam::1:role/r
      source_profile = keys
      """;

  @Test
  void byDefaultNoSourceIsOnTheNetwork() {
    S3Identity identity = identity(Map.of("s3.profile", "keys"));

    assertThat(classes(identity.credentialSources()))
        .containsExactly(
            SystemPropertyCredentialsProvider.class,
            EnvironmentVariableCredentialsProvider.class,
            ProfileCredentialsProvider.class);
    assertThat(classes(identity.regionSources()))
        .containsExactly(SystemSettingsRegionProvider.class, AwsProfileRegionProvider.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"instance", "assumed", "missing"})
  void aProfileThatCouldLeadToMetadataIsLeftOut(String profile) {
    assertThat(classes(identity(Map.of("s3.profile", profile)).credentialSources()))
        .containsExactly(
            SystemPropertyCredentialsProvider.class, EnvironmentVariableCredentialsProvider.class);
  }

  @Test
  void theSettingAddsMetadata() {
    S3Identity identity = identity(Map.of("s3.instance-metadata", "true"));

    assertThat(classes(identity.credentialSources()))
        .containsExactly(DefaultCredentialsProvider.class);
    assertThat(classes(identity.regionSources())).endsWith(InstanceProfileRegionProvider.class);
  }

  @Test
  void givenValuesAreTheOnlySources() {
    S3Identity identity =
        identity(
            Map.of(
                "s3.access-key-id", "k",
                "s3.secret-access-key", "s",
                "s3.session-token", "t",
                "s3.region", "eu-north-1"));

    assertThat(identity.credentialSources()).hasSize(1);
    assertThat(identity.credentials().resolveCredentials())
        .isEqualTo(AwsSessionCredentials.create("k", "s", "t"));
    assertThat(identity.region()).contains(Region.EU_NORTH_1);
  }

  @Test
  void halfAKeyIsRefusedWithoutShowingIt() {
    assertThatThrownBy(identity(Map.of("s3.secret-access-key", "hush"))::credentialSources)
        .hasMessage(
            "The settings s3.access-key-id and s3.secret-access-key go together: give both");
  }

  private static List<Class<?>> classes(List<?> sources) {
    return sources.stream().<Class<?>>map(Object::getClass).toList();
  }

  private static S3Identity identity(Map<String, String> settings) {
    return new S3Identity(
        Settings.of(settings),
        () -> ProfileFile.builder().type(ProfileFile.Type.CONFIGURATION).content(PROFILES).build());
  }
}
