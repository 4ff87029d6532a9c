package dev.sievesync.udf.objects;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** A pattern over a whole name, matched in linear time. It also matches itself. */
final class NamePattern {
  private static final java.util.regex.Pattern REPEAT_COUNT =
      java.util.regex.Pattern.compile("\\{\\d");

  private final String text;
  private final LetterCase letterCase;
  private final @Nullable Pattern pattern;

  NamePattern(String text, LetterCase letterCase) {
    this.text = letterCase.fold(text);
    this.letterCase = letterCase;
    this.pattern = compile(text, letterCase);
  }

  private static @Nullable Pattern compile(String text, LetterCase letterCase) {
    // Counts multiply when nested: ((a{999}){999}){999} would exhaust the heap while compiling.
    if (text.contains("(") && REPEAT_COUNT.matcher(text).results().count() > 1) {
      return null;
    }
    try {
      return Pattern.compile(
          text, Pattern.DOTALL | (letterCase == LetterCase.IGNORED ? Pattern.CASE_INSENSITIVE : 0));
    } catch (PatternSyntaxException e) {
      return null;
    }
  }

  /** Whether the text is a valid pattern. If not, it matches only a name equal to it. */
  boolean isValid() {
    return pattern != null;
  }

  boolean isExactly(String name) {
    return text.equals(letterCase.fold(name));
  }

  boolean matches(String name) {
    return isExactly(name) || (pattern != null && pattern.matches(name));
  }
}
