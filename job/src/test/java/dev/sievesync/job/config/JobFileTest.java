package dev.sievesync.job.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sievesync.udf.objects.DatabaseRule;
import dev.sievesync.udf.problem.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobFileTest {
  private static final String HEAD = "name: shop\nsource: {url: a}\ndestination: {url: b}\n";
  private static final String REDIS =
      "name: shop\nsource: {url: 'redis://a'}\ndestination: {url: 'redis://b'}\n";
  private static final String CLEAN =
      "[{\"DBName\": \"shop\", \"AllTable\": true, \"TableIncludes\": [{\"TableName\": \"t\","
          + " \"FilterCondition\": \"id > 1\"}]}]";

  @TempDir Path folder;

  @Test
  void defaultsAreTheSafeOnes() throws IOException {
    JobSpec job = read(HEAD + "objects: [{DBName: shop}]");

    assertThat(job.mode()).isEqualTo(Mode.FULL_AND_INCREMENTAL);
    assertThat(job.existing()).isEqualTo(Existing.REFUSE);
    assertThat(job.localDir()).isEqualTo(folder.resolve(".sievesync/shop"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0123", "1e3", "no", "1_000", "12.50", "0x1F", "2022-12-31"})
  void aScalarStaysAsItWasTyped(String typed) throws IOException {
    JobSpec job =
        read(
            "name: shop\nsource: {url: a, password: "
                + typed
                + "}\ndestination: {url: b}\nobjects: [{DBName: "
                + typed
                + "}]");

    assertThat(job.source().password()).isEqualTo(typed);
    assertThat(job.objects().get(0).dbName()).isEqualTo(typed);
  }

  static List<String> lenientForms() {
    return List.of(
        CLEAN.toLowerCase(Locale.ROOT),
        CLEAN.replace("true", "\"True\""),
        CLEAN.replace(
            "\"DBName\"",
            "\"NewDBName\": \"\", \"TableExcludes\": [], \"SchemaName\": null, \"DBName\""),
        CLEAN.replace("}]}]", ",},],},]"),
        "// why\r\n/* more */" + CLEAN + "\r\n",
        "\uFEFF" + CLEAN,
        CLEAN.replace("\"", "\\\""),
        new ObjectMapper().valueToTree(CLEAN).toString());
  }

  @ParameterizedTest
  @MethodSource("lenientForms")
  void objectsAsPeopleWriteThemMeanTheSame(String json) throws IOException {
    assertThat(objects(json)).isEqualTo(objects(CLEAN));
  }

  @Test
  void objectsMayStandInTheJobFileAsAJsonString() throws IOException {
    assertThat(read(HEAD + "objects: '" + CLEAN + "'").objects().get(0).includes())
        .isEqualTo(objects(CLEAN).get(0).includes());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "[{'DBName': 'a', 'TableIncludes': [{'TableName': 't', 'FilterConditon': 'id > 1'}]}] | Did"
            + " you mean \"FilterCondition\"",
        "[{'DBName': 'a', 'FilterCondition': 'id > 1'}] | unknown key \"FilterCondition\"",
        "[{'DBName': 'a', 'dbname': 'b'}] | stands twice",
        "[{'DBName': 'a', 'DBName': 'b'}] | Duplicate field",
        "[{'DBName': 'a', 'TableIncludes': []}] | \"AllTable\": true",
        "[{'DBName': 'a', 'TableIncludes': [{'TableName': 't', 'ColumnIncludes': []}]}] | for every"
            + " column",
        "[{'DBName': 'a', 'TableIncludes': [{'NewTableName': 't'}]}] | TableName is missing",
        "[{'DBName': 'a', 'TableExcludes': 'tmp'}] | must be a list",
        "[{'DBName': 'a', 'TableIncludes': [{'TableName': 't', 'FilterCondition': ['id > 1']}]}] |"
            + " must be text",
        "[{'DBName': 'a', 'AllTable': 'maybe'}] | true, false",
        "[{'DBName': 'a'}] [{'DBName': 'b'}] | more follows",
        "[{'DBName': 'a'} | line 1",
        "[] | at least one entry"
      })
  void aMistakeNeverWidensTheSlice(String json, String message) {
    assertThatThrownBy(() -> objects(json))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password: \"hunter2",
        "password:hunter2",
        "password: *hunter2",
        "password: !hunter2 ",
        "password: @hunter2",
        "password: ab,hunter2",
        "password: ab,hunter2,hunter2",
        "password: ab, hunter2: x",
        "password: !hunter2!x y",
        "password: \"\\uhunter2\"",
        "pasword hunter2"
      })
  void aSyntaxErrorDoesNotShowThePassword(String field) {
    assertThatThrownBy(
            () ->
                read(
                    "name: shop\nsource: {url: a, "
                        + field
                        + "}\ndestination: {url: b}\nobjects: [{DBName: a}]"))
        .isInstanceOf(BadInputException.class)
        .hasMessageNotContaining("hunt");
  }

  @Test
  void noPasswordTypedWithoutQuotesIsEchoed() throws IOException {
    Random random = new Random(1);
    String signs = ",:{}[]#&*!|>'\"%@`\\ =?-";
    int refused = 0;
    for (int i = 0; i < 1_000; i++) {
      StringBuilder password = new StringBuilder();
      for (int piece = random.nextInt(6); piece >= 0; piece--) {
        password.append(random.nextBoolean() ? "ЖЖ" : signs.charAt(random.nextInt(signs.length())));
      }
      String json =
          "{'name': 'a', 'source': {'url': 'a', 'password': '%s'}, 'destination': {'url': 'b'},"
              + " 'objects': [{'DBName': 'a'}]}";
      for (Path file :
          List.of(
              Files.writeString(folder.resolve("a.json"), json.formatted(password)),
              Files.writeString(
                  folder.resolve("a.yaml"),
                  HEAD.replace("url: a", "url: a, password: " + password)
                      + "objects: [{DBName: a}]"))) {
        Throwable problem = catchThrowable(() -> JobFile.read(file));
        if (problem != null) {
          refused++;
          assertThat(problem)
              .as(password.toString())
              .isInstanceOf(BadInputException.class)
              .hasMessageNotContaining("Ж");
        }
      }
    }
    assertThat(refused).isGreaterThan(100);
  }

  @Test
  void aLineMayBeAsLongAsTheFile() throws IOException {
    String line = "x".repeat(15 << 20);

    assertThat(read(HEAD + "objects: [{DBName: a}]\n# " + line).name()).isEqualTo("shop");
    assertThat(
            read(HEAD.replace("url: a", "url: a, password: " + line) + "objects: [{DBName: a}]")
                .source()
                .password())
        .hasSameSizeAs(line);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          name: a\\nname: b         | line 2, column 1: this key stands twice
          name: a\\n---\\nname: b   | more follows
          '# nothing'               | it is empty
          name: *a                  | aliases
          name: !a b                | as a tag
          source: {${A}: b}         | not valid YAML
          name: a\\n\\tmode: full    | Indent with spaces
          """)
  void aMistakeInYamlIsNamed(String yaml, String message) {
    assertThatThrownBy(() -> read(yaml.translateEscapes())).hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"10000", "10_000", "\"10,000\"", "10,000", "10 000"})
  void aCapMayBeTypedWithSeparators(String typed) throws IOException {
    assertThat(
            read(HEAD + "objects: [{DBName: a}]\ncopyRowsPerSecond: " + typed).copyRowsPerSecond())
        .isEqualTo(10_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-5", "10,5", "10.000", "10k", "99999999999999999999"})
  void aCapThatIsUnclearIsRefused(String typed) {
    assertThatThrownBy(() -> read(HEAD + "objects: [{DBName: a}]\ncopyRowsPerSecond: " + typed))
        .hasMessageContaining("copyRowsPerSecond cannot be \"" + typed);
  }

  @Test
  void redisTakesNoCap() {
    assertThatThrownBy(() -> read(REDIS + "copyRowsPerSecond: 5"))
        .hasMessageContaining("cannot spare Redis");
  }

  @Test
  void startFromIsOnlyForAnIncrementalJobOverTables() {
    String tables = HEAD + "objects: [{DBName: a}]\nstartFrom: x\n";

    assertThatThrownBy(() -> read(tables)).hasMessageContaining("Add `mode: incremental`");
    assertThatThrownBy(() -> read(tables + "mode: incremental\nexisting: replace"))
        .hasMessageContaining("would delete");
    assertThatThrownBy(() -> read(REDIS + "mode: incremental\nstartFrom: x"))
        .hasMessageContaining("Redis keeps none");
  }

  @Test
  void aNoBreakSpaceIsNamedAsTheCause() {
    assertThatThrownBy(() -> read(HEAD.replace("name: ", "name:\u00A0")))
        .hasMessageContaining("no-break spaces");
  }

  @Test
  void filesPastTheLimitsAreRefused() {
    assertThatThrownBy(() -> objects("[".repeat(100_000)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("nesting");
    assertThatThrownBy(() -> read(HEAD + "objects: " + "[".repeat(100_000)))
        .isInstanceOf(BadInputException.class);
    assertThatThrownBy(() -> objects(CLEAN + " ".repeat(Documents.MOST_BYTES)))
        .hasMessageContaining("limit of 16 MB");
  }

  private List<DatabaseRule> objects(String json) throws IOException {
    Files.writeString(folder.resolve("objects.json"), json);
    return read(HEAD + "objects: objects.json").objects();
  }

  private JobSpec read(String yaml) throws IOException {
    return JobFile.read(Files.writeString(folder.resolve("job.yaml"), yaml));
  }
}
