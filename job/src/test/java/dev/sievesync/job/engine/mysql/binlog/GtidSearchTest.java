package dev.sievesync.job.engine.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.engine.mysql.binlog.BinlogContext.GtidPosition;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.udf.problem.CannotContinueException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A failover on Oracle MySQL, whose binlog is listed as its manual shows. */
class GtidSearchTest {
  private static final String OLD = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
  private static final String NEW = "8a94f357-aab4-11df-86ab-c80aa9429562";

  private final GtidSearch search =
      search(
          List.of("", OLD + ":1", OLD + ":2"),
          List.of(OLD + ":1-2", OLD + ":3", OLD + ":5", OLD + ":4", NEW + ":1"),
          List.of(OLD + ":1-5,\n" + NEW + ":1", NEW + ":2"));

  @Test
  void aPositionIsTranslatedWithItsPreparedTransaction() throws SQLException {
    LogPosition found =
        translate(OLD + ":1-3", OLD + ":5", new GtidPosition("old.7", 9, OLD + ":1-1"));

    assertThat(found)
        .isEqualTo(
            new BinlogContext(
                    0, OLD + ":1-3", OLD + ":5", new GtidPosition("log.0", 200, OLD + ":1-1"))
                .at(NEW, "log.1", 200));
  }

  @Test
  void theEndOfTheLogIsAPlaceToo() throws SQLException {
    LogPosition found = translate(OLD + ":1-5," + NEW + ":1-2", "", null);

    assertThat(found.file() + ":" + found.offset()).isEqualTo("log.2:200");
  }

  @ParameterizedTest
  @CsvSource({
    OLD + ":1-6, '', lacks transactions",
    OLD + ":1-4, '', has others among them",
    OLD + ":1-5, " + OLD + ":6, lacks transactions",
    OLD + ":1-2:tag:1, '', lacks transactions",
    "?, '', no GTIDs",
    "'', '', no GTIDs"
  })
  void aLogWithNoSuchPlaceIsRefused(String gtids, String begun, String cause) {
    assertThatThrownBy(() -> translate(gtids, begun, null))
        .isInstanceOf(CannotContinueException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void theGtidsBeforeAPlaceAreAddedUp() throws SQLException {
    assertThat(search.before("log.1", 300).text()).isEqualTo(OLD + ":1-3:5-5");
    assertThat(search(List.of("", "ANONYMOUS", OLD + ":1")).before("log.0", 300))
        .isEqualTo(new Gtids.Unknown());
  }

  @Test
  void aGtidEventIsDecoded() {
    byte[] body = HexFormat.of().parseHex("01" + OLD.replace("-", "") + "0201000000000000" + "02");

    assertThat(BinlogBodies.mySqlGtid(body)).isEqualTo(OLD + ":258");
  }

  @Test
  void aTaggedGtidEventIsDecoded() throws IOException {
    String uuid = "062502ad02c9020a7c22c90319022c04f10300000002";
    // The numbers 1 and 2^63 - 2, in the shortest and the longest form.
    for (Map.Entry<String, Long> number :
        Map.of("04", 1L, "fffcffffffffffffff", Long.MAX_VALUE - 1).entrySet()) {
      String body = "027200000002" + uuid + "04" + number.getKey() + "060a61646d696e0808";
      assertThat(BinlogBodies.taggedGtid(HexFormat.of().parseHex(body)))
          .isEqualTo("0389abb2-053e-11f2-8616-02fc00000001:admin:" + number.getValue());
    }
  }

  @Test
  void eachTagCountsByItself() {
    Gtids listed = Gtids.Flavor.MYSQL.parse(OLD + ":1-2:a:1:3:b_2:1,\n" + NEW + ":a:7");
    Gtids added =
        Gtids.Flavor.MYSQL
            .parse(NEW + ":a:7")
            .plus(OLD + ":b_2:1")
            .plus(OLD + ":a:3")
            .plus(OLD + ":1")
            .plus(OLD + ":2");

    assertThat(added.isWithin(listed)).isTrue();
    assertThat(listed.isWithin(added)).isFalse();
    assertThat(Gtids.Flavor.MYSQL.parse(added.plus(OLD + ":a:1").text()).isSameAs(listed)).isTrue();
  }

  private LogPosition translate(String gtids, String begun, GtidPosition prepared)
      throws SQLException {
    return BinlogLocator.translate(
        new BinlogContext(1, gtids, begun, prepared).at(OLD, "old.8", 4), NEW, search);
  }

  /** Each file is its previous GTIDs, and then a transaction at every hundredth offset. */
  @SafeVarargs
  private static GtidSearch search(List<String>... contents) {
    Map<String, List<BinlogListing.Entry>> entries = new HashMap<>();
    List<BinlogListing.BinlogFile> files = new ArrayList<>();
    for (List<String> content : contents) {
      List<BinlogListing.Entry> events = new ArrayList<>();
      events.add(new BinlogListing.Entry(4, "Format_desc", "Server ver: 8.0.36, Binlog ver: 4"));
      events.add(new BinlogListing.Entry(50, "Previous_gtids", content.get(0)));
      for (int i = 1; i < content.size(); i++) {
        String type = content.get(i).equals("ANONYMOUS") ? "Anonymous_Gtid" : "Gtid";
        events.add(
            new BinlogListing.Entry(
                100L * i, type, "SET @@SESSION.GTID_NEXT= '" + content.get(i) + "'"));
        events.add(new BinlogListing.Entry(100L * i + 50, "Query", "BEGIN"));
      }
      entries.put("log." + files.size(), events);
      files.add(new BinlogListing.BinlogFile("log." + files.size(), 100L * content.size()));
    }
    return new GtidSearch(
        new BinlogListing() {
          @Override
          public List<BinlogFile> files() {
            return files;
          }

          @Override
          public void visit(BinlogFile file, Predicate<Entry> visitor) {
            for (Entry entry : entries.get(file.name())) {
              if (entry.offset() >= file.size() || !visitor.test(entry)) {
                return;
              }
            }
          }
        },
        Gtids.Flavor.MYSQL);
  }
}
