package io.rowgate.app;

import io.rowgate.codecs.Text;
import io.rowgate.config.RowgateConfig;
import io.rowgate.config.Version;
import io.rowgate.datasource.Datasource;
import io.rowgate.datasource.Datasources;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The few lines that tell an operator what has started. */
final class Summary {
  private static final Logger LOG = LoggerFactory.getLogger(Summary.class);

  private Summary() {}

  static void log(RowgateConfig config, Datasources datasources, int port) {
    for (Datasource datasource : datasources.all()) {
      LOG.info(
          "Datasource {} ({}): {} tables{}, cache {}",
          datasource.name(),
          datasource.config().type(),
          datasource.views().size(),
          datasource.config().readOnly() ? ", read-only" : "",
          datasource.cache().isEnabled() ? "enabled" : "off");
    }
    datasources
        .catalog()
        .ambiguousTables()
        .forEach(
            (table, owners) ->
                LOG.warn(
                    "Table {} is ambiguous: it is in {}, so requests for it must give 'datasource'",
                    Text.quote(table),
                    Text.quoteAll(owners)));
    String host = config.server().host();
    LOG.info(
        "Rowgate {} is listening on {}://{}:{}",
        Version.current(),
        config.server().scheme(),
        host.contains(":") ? "[" + host + "]" : host,
        port);
  }
}
