package dev.sievesync.udf.objects;

/** Whether a server tells the names of databases and tables apart by their letter case. */
public enum LetterCase {
  MATTERS,
  IGNORED;

  /** Equal for two names that are one to the server. */
  public String fold(String name) {
    if (this == MATTERS) {
      return name;
    }
    // Letter by letter, as MySQL does. String.toLowerCase has a final sigma, and makes two of İ.
    StringBuilder folded = new StringBuilder(name.length());
    name.codePoints().map(Character::toLowerCase).forEach(folded::appendCodePoint);
    return folded.toString();
  }
}
