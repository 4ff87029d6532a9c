package dev.sievesync.udf.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.udf.problem.CannotContinueException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandRouterTest {
  private static final KeySpec WRITES_FIRST = spec(KeySpec.Access.WRITES, 1, 0);
  private static final CommandTable TABLE =
      new CommandTable(
          Map.of(
              "sunionstore", List.of(WRITES_FIRST, spec(KeySpec.Access.READS, 2, -1)),
              "move", List.of(WRITES_FIRST),
              "sort", List.of(spec(KeySpec.Access.READS, 1, 0)),
              "json.set", List.of(WRITES_FIRST)),
          Set.of("json.set"));

  private static KeySpec spec(KeySpec.Access access, int index, int lastKey) {
    return new KeySpec(access, new KeySpec.AtIndex(index), new KeySpec.Range(lastKey, 1, 0));
  }

  private static Prefixes prefixes(String words) {
    return words == null
        ? Prefixes.NONE
        : new Prefixes(Stream.of(words.split(" ")).map(word -> word.getBytes(UTF_8)).toList());
  }

  private static String route(KeyRules rules, String command) {
    List<Step> steps = new ArrayList<>();
    new CommandRouter(rules, Map.of(0, 0, 1, 5), 16, TABLE)
        .route(Step.read(0, 1, Command.of(List.of(command.split(" ")))), steps);
    return steps.stream()
        .map(
            step ->
                step.action() == Step.Action.RUN
                    ? step.command().arguments().stream().map(Bulk::text).collect(joining(" "))
                    : step.action()
                        + step.writes().stream()
                            .map(key -> " " + new String(key.encode(), UTF_8))
                            .collect(joining()))
        .collect(joining("; "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dts |            | FORWARD | MSET dtsnew 111 abcd 222    | MSET dtsnew 111
              | redis      | FORWARD | MSET redisnew 111 efgh 222  | MSET efgh 222
          dts |            | FORWARD | SUNIONSTORE dtsnew abcd     | SUNIONSTORE dtsnew abcd
              | redis      | FORWARD | SUNIONSTORE redisnew efgh   | SUNIONSTORE redisnew efgh
              | redis efgh | FORWARD | SUNIONSTORE redisnew efgh   | ''
          dts |            | FORWARD | SUNIONSTORE abcd efgh       | ''
          dts | dts:p      | FORWARD | SUNIONSTORE dts:p1 abcd     | SUNIONSTORE dts:p1 abcd
          dts | dts:p      | RECOPY  | SUNIONSTORE dts:p1 abcd     | ''
          dts |            | RECOPY  | SUNIONSTORE dtsnew abcd     | RECOPY 0:dtsnew
              | redis      | RECOPY  | SUNIONSTORE redisnew efgh   | ''
          dts | dts:p      | RECOPY  | del dts1 dts:p1 abcd dts2   | del dts1 dts2
          dts |            | RECOPY  | UNLINK abcd                 | ''
              |            | FORWARD | SUNIONSTORE __sievesync:a b | ''
              |            | RECOPY  | MOVE a 1                    | MOVE a 5
              |            | FORWARD | MOVE a 2                    | RECOPY 0:a
              |            | RECOPY  | SORT a STORE by             | SORT a STORE by
              |            | RECOPY  | SORT a STORE b GET store    | RECOPY 0:b
              |            | RECOPY  | JSON.SET a . 1              | RECOPY 0:a
              |            | RECOPY  | SWAPDB 2 3                  | ''
              |            | RECOPY  | SWAPDB 2 1                  | COPY_ALL
          """)
  void routes(
      String migrate, String filter, KeyRules.MixedCommands mixed, String command, String result) {
    assertThat(route(new KeyRules(prefixes(migrate), prefixes(filter), mixed), command))
        .isEqualTo(result);
  }

  @Test
  void stopsAtACommandWhoseKeysAreUnknown() {
    assertThatThrownBy(() -> route(KeyRules.EVERY_KEY, "FT.CREATE index"))
        .isInstanceOf(CannotContinueException.class)
        .hasMessageContaining("FT.CREATE");
  }
}
