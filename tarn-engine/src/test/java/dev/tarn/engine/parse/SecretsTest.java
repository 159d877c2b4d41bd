package dev.tarn.engine.parse;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          WITH ('s3.secret-access-key' = 'abc', 'a' = 'b') | WITH ('s3.secret-access-key' = '***', 'a' = 'b')
          CREATE USER u PASSWORD /* ! */ E'a\\'b'          | CREATE USER u PASSWORD /* ! */ '***'
          ALTER /* a /* b */ */ USER u IDENTIFIED BY 'abc' | ALTER /* a /* b */ */ USER u IDENTIFIED BY '***'
          SET api_key TO $$abc$$                           | SET api_key TO '***'
          f(token := 'abc', pwd => 'unclosed               | f(token := '***', pwd => '***'
          -- postgres://me:p@ss@db/x                       | -- postgres://me:***@db/x
          SELECT 'host=db password=abc user=me'            | SELECT 'host=db password=*** user=me'
          SELECT token, 'kept', 'http://host:80/a@b'       | SELECT token, 'kept', 'http://host:80/a@b'
          """)
  void masks(String sql, String masked) {
    assertThat(Secrets.mask(sql)).isEqualTo(masked);
  }
}
