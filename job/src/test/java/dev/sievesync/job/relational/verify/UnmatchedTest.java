package dev.sievesync.job.relational.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.udf.row.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnmatchedTest {
  /** The smallest budget makes the files themselves overflow. */
  @ParameterizedTest
  @ValueSource(longs = {2_000, 100_000, Long.MAX_VALUE})
  void findsTheSameRowsHoweverLittleMemoryItHas(long bytes) throws Exception {
    Random random = new Random(1);
    List<Unmatched.Print> source = new ArrayList<>();
    List<Unmatched.Print> destination = new ArrayList<>();
    Map<Row, List<KeyContent>> expected = new HashMap<>();
    for (int i = 0; i < 3_000; i++) {
      Row key = Row.ofText("k" + i);
      long digest = random.nextLong();
      int atSource = random.nextInt(3);
      int atDestination = random.nextInt(3);
      source.addAll(Collections.nCopies(atSource, new Unmatched.Print(key, digest)));
      destination.addAll(Collections.nCopies(atDestination, new Unmatched.Print(key, digest)));
      long surplus = Math.abs(atSource - atDestination);
      KeyContent held = new KeyContent(surplus, surplus * digest);
      if (surplus > 0) {
        expected.put(
            key,
            atSource > atDestination
                ? List.of(held, KeyContent.NOTHING)
                : List.of(KeyContent.NOTHING, held));
      }
    }
    Row changed = Row.ofText("changed");
    source.add(new Unmatched.Print(changed, 1));
    destination.add(new Unmatched.Print(changed, 2));
    expected.put(changed, List.of(new KeyContent(1, 1), new KeyContent(1, 2)));
    Collections.shuffle(source, random);

    Map<Row, List<KeyContent>> found = new HashMap<>();
    try (Unmatched unmatched = new Unmatched(bytes)) {
      unmatched.add(source, true);
      unmatched.add(destination, false);
      unmatched.drain((key, a, b) -> assertThat(found.put(key, List.of(a, b))).isNull());
    }

    assertThat(found).isEqualTo(expected);
  }
}
