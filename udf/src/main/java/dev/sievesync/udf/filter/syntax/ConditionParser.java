package dev.sievesync.udf.filter.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.StringProvider;

/** Parses a condition, within limits that keep time and stack small. */
final class ConditionParser {
  private static final int MOST_CHARACTERS = 1_000_000;
  private static final int MOST_TOKENS = 100_000;
  private static final int DEEPEST_NESTING = 64;

  private ConditionParser() {}

  static Node parse(Grammar grammar, ConditionText source, Predicate<List<String>> isOwnTable) {
    checkCharacters(source);
    List<Token> tokens = Tokenizer.read(grammar, source, isOwnTable);
    if (tokens.size() > MOST_TOKENS) {
      throw source.refuse(
          tokens.get(MOST_TOKENS).offset(),
          "a condition may have 100,000 words, values and signs. Use ranges, or mark the rows in a"
              + " column.");
    }
    checkNesting(source, tokens);
    // With one token to a line, the line of an error names the token.
    String outline = tokens.stream().map(token -> token.role().standIn()).collect(joining("\n"));
    TreeBuilder builder = new TreeBuilder(source, tokens);
    // CCJSqlParserUtil would parse on a thread of its own and try a failed parse twice.
    CCJSqlParser parser = new CCJSqlParser(new StringProvider(outline));
    try {
      return builder.build(parser.withAllowComplexParsing(true).Expression());
    } catch (ParseException e) {
      throw builder.misplaced(parser.getToken(1).beginLine - 1);
    }
  }

  private static void checkCharacters(ConditionText source) {
    String text = source.text();
    if (text.length() > MOST_CHARACTERS) {
      throw source.refuse(
          MOST_CHARACTERS,
          "a condition may have 1,000,000 characters. Use ranges, or mark the rows in a column.");
    }
    // Half of a surrogate pair would reach the source as a question mark.
    String sent = new String(text.getBytes(UTF_8), UTF_8);
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) == 0 || text.charAt(i) != sent.charAt(i)) {
        throw source.refuse(i, "this is a NUL or half of a character. Remove it.");
      }
    }
  }

  private static void checkNesting(ConditionText source, List<Token> tokens) {
    Deque<Token> open = new ArrayDeque<>();
    int negations = 0;
    for (Token token : tokens) {
      negations = token.role() == Role.NOT ? negations + 1 : 0;
      if (token.role() == Role.OPEN
          || token.role() == Role.ARGUMENTS
          || token.role() == Role.CASE) {
        open.push(token);
      } else if (token.role() == Role.CLOSE || token.role() == Role.END) {
        if (open.isEmpty()) {
          throw source.refuse(token.offset(), "this closes nothing. Remove it.");
        }
        Token opener = open.peek();
        if (!closerOf(opener).equals(token.value())) {
          break;
        }
        open.pop();
      }
      if (open.size() + negations > DEEPEST_NESTING) {
        throw source.refuse(
            token.offset(), "a condition may nest 64 levels deep. Remove needless parentheses.");
      }
    }
    if (!open.isEmpty()) {
      throw source.refuse(
          open.peek().offset(), "this is never closed. Add the missing " + closerOf(open.peek()));
    }
  }

  private static String closerOf(Token opener) {
    return switch (opener.value()) {
      case "(" -> ")";
      case "[" -> "]";
      default -> "END";
    };
  }
}
