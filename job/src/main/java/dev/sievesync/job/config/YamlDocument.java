package dev.sievesync.job.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sievesync.udf.problem.BadInputException;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Builds a tree from the YAML parser's events, so that every scalar stays the text that the user
 * wrote: the password 0123 is no number. No message quotes the file, where a password may stand.
 */
final class YamlDocument {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Set<String> NULLS = Set.of("null", "Null", "NULL", "~");

  private final Iterator<Event> events;
  private final String where;

  private YamlDocument(String text, String where) {
    // The parser copies all of a word each time that it fills its buffer, so that must happen once.
    LoadSettings settings =
        LoadSettings.builder()
            .setBufferSize(text.length() + 1)
            .setCodePointLimit(Documents.MOST_BYTES)
            .build();
    this.events = new Parse(settings).parseString(text).iterator();
    this.where = where;
  }

  static JsonNode parse(String text, String where) {
    try {
      return new YamlDocument(text, where).onlyDocument();
    } catch (MarkedYamlEngineException e) {
      String problem =
          e.getProblem().replaceFirst("(?s)(,? but (found|got)|(?<=character|handle) ).*", "");
      throw new BadInputException(
          at(where, e.getProblemMark())
              + "not valid YAML: "
              + problem.replace("found character", "found a character that cannot start a value")
              + ". Indent with spaces, and put a value in quotes if it has a backtick, quote,"
              + " colon, comma, brace or #."
              + Documents.hintFor(text));
    } catch (YamlEngineException e) {
      throw new BadInputException(
          where + ": not valid YAML: it has a control character. Remove it.");
    }
  }

  private JsonNode onlyDocument() {
    JsonNode tree =
        tree(nextValue().orElseThrow(() -> new BadInputException(where + ": it is empty.")), 1);
    Optional<Event> more = nextValue();
    if (more.isPresent()) {
      throw refuse(more.get(), "more follows the end of the document. Remove it.");
    }
    return tree;
  }

  private Optional<Event> nextValue() {
    while (events.hasNext()) {
      if (events.next() instanceof NodeEvent value) {
        return Optional.of(value);
      }
    }
    return Optional.empty();
  }

  private JsonNode tree(Event start, int depth) {
    if (start instanceof AliasEvent) {
      throw refuse(
          start,
          "YAML aliases are not supported. Write the value out, in quotes if it starts with *.");
    }
    if (start instanceof ScalarEvent scalar) {
      refuseTag(start, scalar.getTag());
      return NODES.textNode(
          scalar.isPlain() && NULLS.contains(scalar.getValue()) ? "" : scalar.getValue());
    }
    refuseTag(start, ((CollectionStartEvent) start).getTag());
    if (depth > Documents.MOST_DEPTH) {
      throw refuse(
          start, "the nesting is deeper than the limit of " + Documents.MOST_DEPTH + " levels.");
    }
    return start.getEventId() == Event.ID.MappingStart ? mapping(depth) : list(depth);
  }

  private JsonNode mapping(int depth) {
    ObjectNode mapping = NODES.objectNode();
    for (Event next = events.next(); next instanceof NodeEvent; next = events.next()) {
      if (!(next instanceof ScalarEvent key)) {
        throw refuse(
            next,
            "a key must be plain text. Put a value that has braces, such as ${NAME}, in quotes.");
      }
      if (mapping.replace(key.getValue(), tree(events.next(), depth + 1)) != null) {
        throw refuse(key, "this key stands twice. Keep one.");
      }
    }
    return mapping;
  }

  private JsonNode list(int depth) {
    ArrayNode list = NODES.arrayNode();
    for (Event next = events.next(); next instanceof NodeEvent; next = events.next()) {
      list.add(tree(next, depth + 1));
    }
    return list;
  }

  private void refuseTag(Event event, Optional<String> tag) {
    if (tag.isPresent()) {
      throw refuse(event, "YAML reads a leading ! as a tag. Put the value in quotes.");
    }
  }

  private BadInputException refuse(Event event, String problem) {
    return new BadInputException(at(where, event.getStartMark()) + problem);
  }

  private static String at(String where, Optional<Mark> mark) {
    return mark.map(
            at -> "%s, line %d, column %d: ".formatted(where, at.getLine() + 1, at.getColumn() + 1))
        .orElse(where + ": ");
  }
}
