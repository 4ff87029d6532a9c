package dev.sievesync.job.testing;

import dev.sievesync.job.demo.ThrowawayServer;

/** An engine whose source is a server that one test has started for itself. */
public final class OwnServer {
  private OwnServer() {}

  public static TestEngine mySql(ThrowawayServer own) {
    return new MySqlTestEngine() {
      @Override
      public ThrowawayServer server(String role) {
        return own;
      }
    };
  }

  public static TestEngine postgres(ThrowawayServer own) {
    return new PostgresTestEngine() {
      @Override
      public ThrowawayServer server(String role) {
        return own;
      }
    };
  }
}
