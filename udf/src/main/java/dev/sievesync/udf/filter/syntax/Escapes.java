package dev.sievesync.udf.filter.syntax;

/** The backslash escapes of MySQL's strings. */
public final class Escapes {

  private Escapes() {}

  /** What the character after a backslash stands for. */
  public static String unescape(char escaped) {
    return switch (escaped) {
      case '0' -> "\0";
      case 'b' -> "\b";
      case 'n' -> "\n";
      case 'r' -> "\r";
      case 't' -> "\t";
      case 'Z' -> "\032";
      // These keep their backslash, for LIKE to read.
      case '%', '_' -> "\\" + escaped;
      default -> String.valueOf(escaped);
    };
  }
}
