package dev.sievesync.udf.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class PrefixesTest {
  private static byte[] bytes(Random random, int length) {
    byte[] alphabet = {0, 'a', 'b', 127, -128, -1};
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = alphabet[random.nextInt(alphabet.length)];
    }
    return bytes;
  }

  @Test
  void matchesAsComparingEachPrefixWould() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<byte[]> list =
          Stream.generate(() -> bytes(random, 1 + random.nextInt(4)))
              .limit(random.nextInt(12))
              .toList();
      Prefixes prefixes = InstantiationUtil.clone(new Prefixes(list));
      for (int i = 0; i < 100; i++) {
        byte[] key = bytes(random, random.nextInt(6));
        boolean expected =
            list.stream()
                .anyMatch(
                    prefix ->
                        prefix.length <= key.length
                            && Arrays.equals(prefix, Arrays.copyOf(key, prefix.length)));
        assertThat(prefixes.matches(key)).isEqualTo(expected);
      }
    }
  }

  @Test
  void aFormattedPrefixReadsBackAsTheSameBytes() {
    Random random = new Random(2);
    Stream.concat(
            Stream.of("hex:ab".getBytes(UTF_8)), Stream.generate(() -> bytes(random, 2)).limit(200))
        .forEach(
            prefix -> assertThat(Prefixes.parse("keys", Key.format(prefix))).isEqualTo(prefix));
  }
}
