package dev.sievesync.job.config;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.sievesync.udf.problem.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Reads JSON and YAML into trees whose every scalar is the text that the user wrote. */
final class Documents {
  static final int MOST_BYTES = 16 << 20;
  private static final StreamReadConstraints LIMITS =
      StreamReadConstraints.builder().maxNestingDepth(32).build();

  private static final Pattern ESCAPED = Pattern.compile("\\s*+\\[\\s*+\\{\\s*+\\\\\"");

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .enable(JsonReadFeature.ALLOW_YAML_COMMENTS)
          .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(LIMITS)
          .build();

  private static final JsonFactory YAML =
      YAMLFactory.builder()
          .loaderOptions(yamlLimits())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(LIMITS)
          .build();

  private Documents() {}

  private static LoaderOptions yamlLimits() {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(MOST_BYTES);
    return options;
  }

  /** A file named {@code .yaml} or {@code .yml} is YAML, {@code .json} JSON, and any other YAML. */
  static JsonNode read(Path file) {
    String text;
    try {
      if (Files.size(file) > MOST_BYTES) {
        throw new BadInputException(
            "%s: the file is larger than the limit of %d MB. Use patterns, or split the job."
                .formatted(file, MOST_BYTES >> 20));
      }
      text = Files.readString(file).replaceFirst("^\uFEFF", "");
    } catch (NoSuchFileException e) {
      throw new BadInputException(file + ": there is no such file.");
    } catch (CharacterCodingException e) {
      throw new BadInputException(file + ": the file is not in UTF-8. Save it as UTF-8.");
    } catch (IOException e) {
      throw new BadInputException(file + ": the file cannot be read: " + e);
    }
    boolean json = file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
    return json ? parseJson(text, file.toString()) : parse(YAML, text, file.toString());
  }

  static JsonNode parseJson(String text, String place) {
    // API examples print the array escaped, and people copy it without the quotes around it.
    return parse(JSON, ESCAPED.matcher(text).lookingAt() ? '"' + text.strip() + '"' : text, place);
  }

  private static JsonNode parse(JsonFactory format, String text, String place) {
    try (JsonParser parser = format.createParser(text)) {
      if (parser.nextToken() == null) {
        throw new BadInputException(place + ": it is empty.");
      }
      JsonNode tree = tree(parser, place);
      if (parser.nextToken() != null) {
        throw new BadInputException(
            at(place, parser.currentTokenLocation())
                + "more follows the end of the document. Remove it.");
      }
      return tree;
    } catch (JsonProcessingException e) {
      // Text pasted from a web page looks right and is not.
      String hint =
          text.contains("\u00A0")
              ? " The file has no-break spaces; replace them with plain ones."
              : "";
      throw new BadInputException(describe(e, place, format.getFormatName()) + hint);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Jackson's own trees would turn the password 0123 into 83, and an alias into its name. */
  private static JsonNode tree(JsonParser parser, String place) throws IOException {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (parser instanceof YAMLParser yaml && yaml.isCurrentAlias()) {
      throw new BadInputException(
          at(place, parser.currentTokenLocation())
              + "YAML aliases are not supported. Write the value out, in quotes if it starts with"
              + " *.");
    }
    if (parser instanceof YAMLParser yaml && yaml.getTypeId() != null) {
      throw new BadInputException(
          at(place, parser.currentTokenLocation())
              + "YAML reads a leading ! as a tag. Put the value in quotes.");
    }
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      ObjectNode object = nodes.objectNode();
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        String key = parser.currentName();
        parser.nextToken();
        object.set(key, tree(parser, place));
      }
      return object;
    }
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      ArrayNode array = nodes.arrayNode();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        array.add(tree(parser, place));
      }
      return array;
    }
    return nodes.textNode(parser.currentToken() == JsonToken.VALUE_NULL ? "" : parser.getText());
  }

  /** The parsers quote the offending line or word, which may be a password. */
  private static String describe(JsonProcessingException e, String place, String format) {
    if (e.getCause() instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
      return "%s, line %d, column %d: not valid YAML: %s. Indent with spaces, and put a value in quotes if it has a backtick, quote, colon, brace or #."
          .formatted(
              place,
              yaml.getProblemMark().getLine() + 1,
              yaml.getProblemMark().getColumn() + 1,
              yaml.getProblem());
    }
    String cause =
        e.getOriginalMessage()
            .replaceAll("token '.*'", "word")
            .replaceAll("(?s) ?\\((for|start|\\d+, from) .*", "");
    return at(place, e.getLocation()) + "not valid " + format + ": " + cause;
  }

  private static String at(String place, @Nullable JsonLocation location) {
    return location == null || location.getLineNr() < 0
        ? place + ": "
        : "%s, line %d, column %d: ".formatted(place, location.getLineNr(), location.getColumnNr());
  }
}
