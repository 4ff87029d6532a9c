package dev.sievesync.job.redis.verify;

import dev.sievesync.job.redis.client.Reply;
import dev.sievesync.job.runtime.report.Difference;
import dev.sievesync.udf.keys.Bulk;
import dev.sievesync.udf.keys.Command;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Compares elements that both servers give in one order.
 *
 * @param noun what an element is called, before its number
 * @param width how many items of a page make an element
 * @param meaning an element without what may differ between equal ones
 */
record SequenceCheck(String noun, Reader reader, int width, UnaryOperator<List<Reply>> meaning)
    implements ValueCheck {
  static final SequenceCheck LIST =
      new SequenceCheck(
          "item",
          (key, from, last, count) -> Command.of("LRANGE", key, from, from + count - 1),
          1,
          element -> element);

  /** Releases of Redis print one score in different ways. */
  static final SequenceCheck SORTED_SET =
      new SequenceCheck(
          "rank",
          (key, from, last, count) ->
              Command.of("ZRANGE", key, from, from + count - 1, "WITHSCORES"),
          2,
          element -> List.of(element.get(0), new Reply.Value(Bulk.from(score(element.get(1))))));

  /** Asks for a page. */
  interface Reader {
    /**
     * {@code lastId} is that of the element before, where elements are arrays that start with one.
     */
    Command page(Bulk key, long from, @Nullable String lastId, int count);
  }

  private static double score(Reply reply) {
    // Adding zero takes the sign off -0.
    return Double.parseDouble(reply.text().replace("inf", "Infinity")) + 0.0;
  }

  @Override
  public Command opening(Bulk key) {
    return reader.page(key, 0, null, OPENING_COUNT);
  }

  @Override
  public Glance glance(Pair.Replies openings) throws IOException {
    return compare(openings, 0, OPENING_COUNT);
  }

  @Override
  public Optional<Difference.Values> walk(Pair pair) throws IOException {
    long read = 0;
    String lastId = null;
    for (int count = OPENING_COUNT; ; ) {
      long from = read;
      String after = lastId;
      int asked = count;
      try (Pair.Replies pages = pair.ask(key -> reader.page(key, from, after, asked))) {
        Glance glance = compare(pages, from, asked);
        if (glance.isFinal()) {
          return glance.difference();
        }
        List<Reply> items = pages.source().items();
        lastId =
            items.get(items.size() - 1) instanceof Reply.Items last
                ? last.items().get(0).text()
                : null;
        read += asked;
        count = ValueCheck.nextCount(asked, pages.weight());
      }
    }
  }

  private Glance compare(Pair.Replies pages, long from, int asked) throws IOException {
    int count = Math.max(pages.source().items().size(), pages.destination().items().size()) / width;
    if (!Contents.areSame(pages.source(), pages.destination())) {
      for (int i = 0; i < count; i++) {
        Reply source = element(pages.source(), i);
        Reply destination = element(pages.destination(), i);
        if (!Contents.areSame(source, destination)) {
          return Glance.differing(
              noun + " " + (from + i), Contents.showIfAny(source), Contents.showIfAny(destination));
        }
      }
    }
    return count < asked ? Glance.SAME : Glance.UNFINISHED;
  }

  private Reply element(Reply page, int index) {
    return index * width < page.items().size()
        ? new Reply.Items(meaning.apply(page.items().subList(index * width, (index + 1) * width)))
        : new Reply.Null();
  }
}
