package dev.streamq.gateway.registry;

import dev.streamq.error.StreamQException;
import dev.streamq.job.options.Secrets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server that several gateways may share. */
final class PostgresDialect implements Dialect {
  static final String PREFIX = "jdbc:postgresql:";

  private static final Pattern SECRET = Pattern.compile("(?i)[?&]password_secret_name=([^&]*)");

  /** The server ends the transaction of a gateway that has been paused, and so frees the lock. */
  private static final String LOCK =
      "SET LOCAL idle_in_transaction_session_timeout = '3s'; SELECT pg_advisory_xact_lock(hashtext('streamq ' || current_schema()))";

  private final String url;
  private final Secrets secrets;

  PostgresDialect(String url, Secrets secrets) {
    // Every session can read the gateway's settings, and every user of the machine its flags.
    if (url.matches("(?is).*[?&]password=[^&].*")) {
      throw StreamQException.invalid(
          "The registry's URL holds a password. Put it into a file in the secrets directory, and write password_secret_name=<file> instead.");
    }
    this.url = url;
    this.secrets = secrets;
  }

  @Override
  public Connection connect() throws SQLException {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "ApplicationName",
            "StreamQ",
            "connectTimeout",
            "5",
            "socketTimeout",
            "20",
            "targetServerType",
            "primary"));
    Matcher secret = SECRET.matcher(url);
    if (secret.find()) {
      settings.put("password", secrets.read(secret.group(1)));
    }
    return DriverManager.getConnection(url, settings);
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public void excludeOthers(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(LOCK);
    }
  }

  @Override
  public String storable(String text) {
    return text.replace('\0', '\uFFFD');
  }

  @Override
  public void close() {
    // It holds nothing but its connections, which their users close.
  }
}
