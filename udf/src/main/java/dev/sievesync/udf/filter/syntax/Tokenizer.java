package dev.sievesync.udf.filter.syntax;

import dev.sievesync.udf.filter.syntax.Lexeme.Shape;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Gives each lexeme its role. A word is a keyword only where one can stand, so a column named
 * {@code end} or {@code date} needs no quotes.
 */
final class Tokenizer {
  private final Grammar grammar;
  private final ConditionText source;
  private final Predicate<List<String>> isOwnTable;
  private final List<Lexeme> lexemes;
  private final List<Token> tokens = new ArrayList<>();
  private int at;

  private Tokenizer(Grammar grammar, ConditionText source, Predicate<List<String>> isOwnTable) {
    this.grammar = grammar;
    this.source = source;
    this.isOwnTable = isOwnTable;
    this.lexemes = Lexer.read(grammar, source);
  }

  static List<Token> read(
      Grammar grammar, ConditionText source, Predicate<List<String>> isOwnTable) {
    return new Tokenizer(grammar, source, isOwnTable).readAll();
  }

  private List<Token> readAll() {
    at = peek(0).is("WHERE") ? 1 : 0;
    while (true) {
      if (Vocabulary.QUERY_WORDS.contains(peek(0).spelling())) {
        throw refuse(
            "a filter sees one row of its own table and cannot hold a query. Write only what"
                + " follows WHERE, and list the values of a subquery.");
      } else if (tokens.isEmpty() || !last().role().endsValue()) {
        readValue();
      } else if (peek(peek(0).is(";") ? 1 : 0).shape() == Shape.END) {
        return tokens;
      } else {
        readOperator();
      }
    }
  }

  private void readValue() {
    Lexeme next = peek(0);
    String word = next.spelling();
    if (next.shape() == Shape.TEXT) {
      add(Role.TEXT, next.text(), grammar.quoteText().apply(next.text()), 1);
    } else if (next.shape() == Shape.NUMBER || next.shape() == Shape.BYTES) {
      add(next.shape() == Shape.NUMBER ? Role.NUMBER : Role.OPAQUE, next.text(), next.text(), 1);
    } else if (Vocabulary.KEYWORD_VALUES.contains(word)) {
      addWord(Role.KEYWORD_VALUE);
    } else if (grammar.prefixes().contains(word)) {
      addWord(Role.PREFIX);
    } else if (word.equals("(")) {
      addWord(Role.OPEN);
    } else if (word.equals("NOT") || word.equals("CASE") || word.equals("WHEN")) {
      addWord(Role.valueOf(word));
    } else if (!next.isName() || Vocabulary.RESERVED.contains(word)) {
      throw refuse("a value is missing here. Write a column, a number or quoted text.");
    } else if (Vocabulary.CHANGING_WORD.matcher(word).matches()) {
      throw refuse(Vocabulary.changes(next.text()));
    } else if (word.equals("INTERVAL") && readInterval()) {
      return;
    } else if (next.shape() == Shape.WORD && peek(1).is(word.equals("ARRAY") ? "[" : "(")) {
      readCall();
    } else if (peek(1).shape() == Shape.TEXT && grammar.types().containsKey(word)) {
      addWord(Role.LITERAL_TYPE);
    } else if (peek(1).shape() == Shape.TEXT && word.matches("[EN]|_(UTF8|LATIN1|BINARY).*")) {
      throw refuse("a prefix before a quote is not supported. Write the text in plain quotes.");
    } else {
      readColumn();
    }
  }

  private boolean readInterval() {
    int signs = peek(1).is("-") ? 1 : 0;
    Lexeme amount = peek(1 + signs);
    String unit = peek(2 + signs).spelling();
    boolean hasUnit = Vocabulary.TIME_UNIT.matcher(unit).matches();
    boolean quoted = amount.shape() == Shape.TEXT;
    if (!quoted && !(amount.shape() == Shape.NUMBER && hasUnit)) {
      return false;
    }
    String sql =
        "INTERVAL "
            + "-".repeat(signs)
            + (quoted ? grammar.quoteText().apply(amount.text()) : amount.text())
            + (hasUnit ? " " + unit : "");
    add(Role.OPAQUE, sql, sql, 2 + signs + (hasUnit ? 1 : 0));
    return true;
  }

  private void readCall() {
    String name = peek(0).spelling();
    String typed = peek(0).text();
    if (Vocabulary.CHANGING_FUNCTION.matcher(name).matches() || peek(2).is(")")) {
      throw refuse(Vocabulary.changes(typed + "()"));
    }
    if (!name.equals("CAST") && !grammar.functions().containsKey(name)) {
      throw refuse(
          "%s() is not among the functions known to depend on their arguments alone. %s"
              .formatted(typed, nearest(typed, grammar.functions())));
    }
    addWord(name.equals("CAST") ? Role.CAST : Role.FUNCTION);
    addWord(name.equals("CAST") ? Role.OPEN : Role.ARGUMENTS);
    if (name.equals("EXTRACT") && peek(0).spelling().matches("\\w+") && peek(1).is("FROM")) {
      addWord(Role.OPAQUE);
    }
  }

  private void readColumn() {
    List<String> qualifier = new ArrayList<>();
    int last = 0;
    for (; peek(last + 1).is(".") && peek(last + 2).isName(); last += 2) {
      qualifier.add(peek(last).text());
    }
    if (!qualifier.isEmpty() && (peek(last + 1).is("(") || !isOwnTable.test(qualifier))) {
      throw refuse(
          "%s is not this table, and a filter reads only its own table's columns. Name the column alone."
              .formatted(String.join(".", qualifier)));
    }
    String name = peek(last).text();
    add(Role.COLUMN, name, grammar.quoteName().apply(name), last + 1);
  }

  private void readOperator() {
    for (int length = Vocabulary.LONGEST_PHRASE; length > 0; length--) {
      String typed = phrase(length);
      String phrase = grammar.synonyms().getOrDefault(typed, typed);
      Optional<Role> role =
          Optional.ofNullable(Vocabulary.OPERATORS.get(phrase))
              .or(() -> Optional.ofNullable(Vocabulary.CONNECTIVES.get(phrase)))
              .or(() -> Optional.ofNullable(grammar.operators().get(phrase)));
      if (role.isPresent()) {
        add(role.get(), phrase, phrase, length);
        if (role.get() == Role.AS || role.get() == Role.DOUBLE_COLON) {
          readType();
        } else if (phrase.equals("COLLATE")) {
          readCollation();
        }
        return;
      }
    }
    throw refuse(
        switch (peek(0).spelling()) {
          case ";" ->
              "a filter is one condition, not several statements. Join them with AND or OR.";
          case "==" -> "SQL compares with a single =.";
          case "ORDER", "LIMIT", "GROUP", "HAVING" ->
              "a filter judges each row alone and cannot order, group or count. Remove this"
                  + " clause.";
          default ->
              "this is not an operator that the source has. Look for a missing AND, OR or comma,"
                  + " or for text without its quotes.";
        });
  }

  private void readCollation() {
    Lexeme name = peek(0);
    if (!name.isName() && name.shape() != Shape.TEXT) {
      throw refuse("the name of a collation is missing here.");
    }
    // Unquoted, it is for the source to fold its case.
    String sql = name.shape() == Shape.WORD ? name.text() : grammar.quoteName().apply(name.text());
    add(Role.OPAQUE, sql, sql, 1);
  }

  private void readType() {
    int words = Vocabulary.LONGEST_PHRASE;
    while (!grammar.types().containsKey(phrase(words))) {
      if (--words == 0) {
        throw refuse(
            "a filter cannot cast to this type. " + nearest(peek(0).text(), grammar.types()));
      }
    }
    StringBuilder sql = new StringBuilder(phrase(words));
    int length = words;
    if (peek(length).is("(")) {
      do {
        if (peek(length + 1).shape() != Shape.NUMBER) {
          throw refuse("the size of this type must be a number.");
        }
        sql.append(peek(length).text()).append(peek(length + 1).text());
        length += 2;
      } while (peek(length).is(","));
      if (!peek(length++).is(")")) {
        throw refuse("the size of this type is never closed. Add a ).");
      }
      sql.append(')');
    }
    if (peek(length).is("[") && peek(length + 1).is("]")) {
      sql.append("[]");
      length += 2;
    }
    add(Role.TYPE, phrase(words), sql.toString(), length);
  }

  private static String nearest(String typed, Map<String, Family> known) {
    return Suggestions.forName(
        typed,
        known.keySet().stream().map(name -> name.toLowerCase(Locale.ROOT)).sorted().toList());
  }

  private String phrase(int length) {
    StringBuilder phrase = new StringBuilder(peek(0).spelling());
    for (int i = 1; i < length; i++) {
      phrase.append(' ').append(peek(i).spelling());
    }
    return phrase.toString();
  }

  private Lexeme peek(int ahead) {
    return lexemes.get(Math.min(at + ahead, lexemes.size() - 1));
  }

  private Token last() {
    return tokens.get(tokens.size() - 1);
  }

  private void addWord(Role role) {
    add(role, peek(0).spelling(), peek(0).spelling(), 1);
  }

  private void add(Role role, String value, String sql, int lexemeCount) {
    tokens.add(new Token(role, value, sql, peek(0).offset()));
    at += lexemeCount;
  }

  private BadInputException refuse(String problem) {
    return source.refuse(peek(0).offset(), problem);
  }
}
