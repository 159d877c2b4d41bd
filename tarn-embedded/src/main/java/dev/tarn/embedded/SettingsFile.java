package dev.tarn.embedded;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code tarn.yaml}, where nested and dotted keys mean the same. */
public final class SettingsFile {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{env:(\\w+)}");

  private final Path file;
  private final Map<String, String> environment;
  private final Map<String, String> values = new HashMap<>();

  private SettingsFile(Path file, Map<String, String> environment) {
    this.file = file;
    this.environment = environment;
  }

  public static Settings read(Path warehouse, Map<String, String> environment) {
    Path file = warehouse.resolve("tarn.yaml");
    return Files.exists(file) ? new SettingsFile(file, environment).read() : Settings.NONE;
  }

  private Settings read() {
    try (YAMLParser parser = new YAMLFactory().createParser(text())) {
      while (parser.nextToken() != null) {
        if (parser.currentToken() == JsonToken.START_OBJECT) {
          readMap(parser, "");
        } else if (!isEmpty(parser)) {
          throw invalid(parser, "write each setting as 'key: value'");
        }
      }
      return Settings.of(values);
    } catch (JacksonException malformed) {
      // The parser's own message quotes the line, which may hold a password.
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          "%s is not valid YAML near line %d: check quotes and colons, and indent with spaces",
          file,
          malformed.getLocation() == null ? 1 : malformed.getLocation().getLineNr());
    } catch (CharacterCodingException e) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING, e, "%s is not UTF-8: save it as UTF-8", file);
    } catch (IOException e) {
      throw new TarnException(ErrorCode.INVALID_SETTING, e, "Cannot read %s: %s", file, e);
    }
  }

  private String text() throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    boolean marked = bytes.length > 1 && (bytes[0] & bytes[1] & 0xFE) == 0xFE;
    Charset charset = marked ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
  }

  private void readMap(YAMLParser parser, String prefix) throws IOException {
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String key = prefix + parser.currentName();
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        readMap(parser, key + ".");
      } else if (parser.currentToken() == JsonToken.START_ARRAY) {
        List<String> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(value(parser, key));
        }
        put(parser, key, String.join(",", items));
      } else if (!isEmpty(parser)) {
        put(parser, key, value(parser, key));
      }
    }
  }

  private static boolean isEmpty(JsonParser parser) throws IOException {
    return parser.currentToken() == JsonToken.VALUE_NULL || parser.getText().isEmpty();
  }

  private void put(JsonParser parser, String key, String value) {
    if (!SettingKeys.isKnown(key)) {
      throw invalid(parser, "there is no setting " + key + SettingKeys.hint(key));
    }
    if (values.put(key, value) != null) {
      throw invalid(parser, key + " is given twice: keep one");
    }
  }

  /** The text as typed, so that a password such as 0123 or "no" stays what it is. */
  private String value(YAMLParser parser, String key) throws IOException {
    if (!parser.currentToken().isScalarValue() || parser.isCurrentAlias()) {
      throw invalid(parser, key + " takes plain values: quote one that starts with * or {");
    }
    return VARIABLE
        .matcher(parser.getText())
        .replaceAll(
            variable -> {
              String value = environment.get(variable.group(1));
              if (value == null) {
                throw invalid(parser, key + " needs the environment variable " + variable.group(1));
              }
              return Matcher.quoteReplacement(value);
            });
  }

  private TarnException invalid(JsonParser parser, String problem) {
    return new TarnException(
        ErrorCode.INVALID_SETTING,
        "%s, line %d: %s",
        file,
        parser.currentTokenLocation().getLineNr(),
        problem);
  }
}
