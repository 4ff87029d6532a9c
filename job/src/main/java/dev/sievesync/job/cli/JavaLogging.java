package dev.sievesync.job.cli;

import java.util.logging.LogManager;
import java.util.logging.Logger;
import org.apache.logging.log4j.jul.Log4jBridgeHandler;

/**
 * Takes what the drivers write to {@code java.util.logging} off the terminal. PostgreSQL's asks at
 * each value whether to log it, which Java's own loggers answer much sooner than those of Log4j's
 * LogManager. So they stay, and Log4j gets what they let pass.
 */
final class JavaLogging extends Log4jBridgeHandler {
  static void sendToLog4j() {
    LogManager.getLogManager().reset();
    Logger.getLogger("").addHandler(new JavaLogging());
  }

  /** It holds nothing. The inherited method would start Log4j while the JVM shuts down. */
  @Override
  public void close() {}
}
