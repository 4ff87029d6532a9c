package dev.sievesync.job.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Needs;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A reader at the destination sees whole source transactions, unless the job chooses rows. */
@Needs({Capability.TRANSACTIONS, Capability.ROW_LOCKS})
abstract class TransactionStories extends Stories {
  /**
   * A checkpoint takes at most an eighth of it, 32 MB, and so must fall inside the large
   * transaction of 45 MB. On a larger heap only timing would decide that.
   */
  private static final Map<String, String> SMALL_HEAP =
      Map.of("SIEVESYNC_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xmx256m");

  TransactionStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @Test
  void theBooksAddUpThroughKillsRescalingAndDdl() throws Exception {
    Bank.createTables(source);
    scenario.parallelism(3);
    scenario.wholeJob();
    scenario.sync();

    Bank bank = new Bank();
    try (bank) {
      bank.startAudit(destination);
      bank.startTransfers(source);
      try (JobProcess job = start();
          Connection holder = holdTheVault()) {
        awaitTransfers(job, bank);
        transferInBulk();
        // Its first part is deferred, and the commit that would show all of it waits for the row.
        job.await(() -> !destination.rows(destination.engine.lockWaits()).isEmpty());
        assertThat(destination.number("SELECT count(*) FROM " + scenario.ledger("parked")))
            .isPositive();
        job.kill();
        holder.rollback();
      }
      source.execute("ALTER TABLE savings ADD COLUMN region int DEFAULT 7");
      scenario.parallelism(2);
      scenario.wholeJob();
      try (JobProcess job = start()) {
        awaitTransfers(job, bank);
        source.execute("ALTER TABLE checking ADD COLUMN branch int DEFAULT 3");
        awaitTransfers(job, bank);
        assertThat(job.output()).doesNotContain("copied again");
        job.kill();
      }
      scenario.parallelism(1);
      scenario.wholeJob();
      scenario.sync();
    }

    assertThat(bank.torn()).isEmpty();
    scenario.sync();
    for (String query :
        List.of(
            "* FROM checking",
            "* FROM savings",
            "* FROM vault",
            "amount, length(memo) FROM journal")) {
      scenario.assertSame("SELECT " + query);
    }
  }

  @Test
  void underRowsTheSameReaderSeesAPartOfATransaction() throws Exception {
    Bank.createTables(source);
    scenario.wholeJob("consistency: rows");
    scenario.sync();
    inOneTransaction(
        "UPDATE vault SET amount = -1",
        "UPDATE savings SET amount = 1",
        "INSERT INTO journal (amount) VALUES (" + Bank.ACCOUNTS + ")");

    try (Bank bank = new Bank();
        Connection holder = holdTheVault()) {
      bank.startAudit(destination);
      CompletableFuture<Outcome> run =
          CompletableFuture.supplyAsync(scenario::run, task -> new Thread(task).start());
      Patience.await().until(() -> !bank.torn().isEmpty());
      holder.rollback();
      run.join().succeeded();
    }
    scenario.assertSame(Bank.BOOKS);
  }

  private JobProcess start() throws IOException {
    return new JobProcess(SMALL_HEAP, "run", scenario.file.toString());
  }

  private Connection holdTheVault() throws SQLException {
    Connection holder = destination.connect();
    holder.setAutoCommit(false);
    Sql.execute(holder, destination.engine.lockRows("vault", "id = 1"));
    return holder;
  }

  private void transferInBulk() throws SQLException {
    int entries = 700;
    inOneTransaction(
        "UPDATE vault SET amount = amount - %d WHERE id = 1".formatted(entries),
        "INSERT INTO journal SELECT 1, repeat('x', 64000) FROM " + source.engine.series(entries),
        "UPDATE savings SET amount = amount + %d WHERE id = 1".formatted(entries));
  }

  private void inOneTransaction(String... statements) throws SQLException {
    try (Connection session = source.connect()) {
      session.setAutoCommit(false);
      Sql.execute(session, statements);
      session.commit();
    }
  }

  /** Waits until a transfer from after this call has arrived, and the reader has looked since. */
  private void awaitTransfers(JobProcess job, Bank bank) {
    String entries = "SELECT count(*) FROM journal";
    long now = source.number(entries);
    job.await(() -> destination.number(entries) > now);
    long checks = bank.checks();
    job.await(() -> bank.checks() > checks + 1);
  }
}
