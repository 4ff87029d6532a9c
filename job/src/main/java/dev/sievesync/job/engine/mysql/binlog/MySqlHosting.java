package dev.sievesync.job.engine.mysql.binlog;

import java.util.Map;

/** Who runs a server, which decides how its settings are changed. */
enum MySqlHosting {
  OWN(""),
  AMAZON_RDS("the DB parameter group (on Aurora, the cluster's)"),
  GOOGLE_CLOUD_SQL("the instance's database flags"),
  AZURE("the server parameters"),
  ALIBABA_RDS("the instance's parameters");

  /** Where a managed server's settings are. It refuses SET GLOBAL and takes no options. */
  private final String settings;

  MySqlHosting(String settings) {
    this.settings = settings;
  }

  static MySqlHosting of(Map<String, String> variables) {
    String version = variables.getOrDefault("version", "");
    if (variables.getOrDefault("basedir", "").contains("/rdsdbbin/")
        || variables.containsKey("aurora_version")) {
      return AMAZON_RDS;
    }
    if (version.contains("-google") || hasPrefix(variables, "cloudsql_")) {
      return GOOGLE_CLOUD_SQL;
    }
    if (version.contains("-azure") || variables.containsKey("aad_auth_only")) {
      return AZURE;
    }
    return hasPrefix(variables, "rds_") ? ALIBABA_RDS : OWN;
  }

  private static boolean hasPrefix(Map<String, String> variables, String prefix) {
    return variables.keySet().stream().anyMatch(name -> name.startsWith(prefix));
  }

  /** How to change a setting while the server runs. */
  String howToSet(String name, String value) {
    return this == OWN
        ? "Run: SET GLOBAL %s = %s; and put it in the server's configuration too."
            .formatted(name, value)
        : "Set %s to %s in %s.".formatted(name, value, settings);
  }

  /** How to change a setting that the server reads only when it starts. */
  String howToStartWith(String name, String value) {
    return this == OWN
        ? "Start it with --%s=%s.".formatted(name.replace('_', '-'), value)
        : "Set %s to %s in %s, and restart it.".formatted(name, value, settings);
  }

  String howToTurnTheBinlogOn() {
    return switch (this) {
      case OWN -> "Start the server with --log-bin --binlog-format=ROW --server-id=1";
      case AMAZON_RDS ->
          "Turn automated backups on (on Aurora, set binlog_format to ROW in the cluster's"
              + " parameter group, and restart)";
      case GOOGLE_CLOUD_SQL -> "Turn point-in-time recovery on";
      case AZURE, ALIBABA_RDS -> "Use an instance that has log_bin on";
    };
  }
}
