package io.rowgate.feed;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.Text;
import io.rowgate.config.ConfigException;
import io.rowgate.datasource.Datasource;
import io.rowgate.datasource.Datasources;
import io.rowgate.metrics.Metrics;
import io.rowgate.plan.Catalog;
import io.vertx.core.Context;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The feed of each datasource. */
public final class Feeds implements AutoCloseable {
  private final Datasources datasources;
  private final Map<String, Feed> byName = new LinkedHashMap<>();

  private Feeds(Datasources datasources) {
    this.datasources = datasources;
  }

  /**
   * Starts every source. This blocks.
   *
   * @param context the event loop that snapshots send their reads from
   * @throws ConfigException with the problems of all feeds that are required and impossible
   */
  public static Feeds open(
      Datasources datasources,
      Function<Datasource, ChangeSource> sources,
      Context context,
      Metrics metrics) {
    Feeds feeds = new Feeds(datasources);
    List<String> problems = new ArrayList<>();
    for (Datasource datasource : datasources.all()) {

      Tables tables = new DatasourceTables(datasource, context);
      ChangeSource source = sources.apply(datasource);
      Feed feed = new Feed(source, tables, Feed.LOG_BYTES);
      feeds.byName.put(datasource.name(), feed);
      try {
        feed.start();
        feed.register(metrics);
      } catch (ConfigException e) {
        String subject = "datasource " + Text.quote(datasource.name()) + ": ";
        e.problems().forEach(problem -> problems.add(subject + problem));
      }
    }
    if (!problems.isEmpty()) {
      feeds.close();
      throw new ConfigException(problems);
    }
    return feeds;
  }

  public Collection<Feed> all() {
    return byName.values();
  }

  /**
   * The feed that can serve a subscription: the named one, else the default, else the one that has
   * the tables.
   *
   * @throws io.rowgate.codecs.RowgateException if the subscription is wrong or not allowed
   */
  public Feed route(@Nullable String datasource, Subscription subscription) {
    Catalog catalog = datasources.catalog();
    String name = datasource == null ? implied(subscription, catalog) : datasource;
    Feed feed = byName.get(name);
    if (feed == null) {
      throw catalog.unknownDatasource(name);
    }
    feed.check(subscription, catalog);
    return feed;
  }

  @Override
  public void close() {
    all().forEach(Feed::close);
  }

  private String implied(Subscription subscription, Catalog catalog) {
    for (Datasource datasource : datasources.all()) {
      if (datasource.config().isDefault() || byName.size() == 1) {
        return datasource.name();
      }
    }
    if (subscription.tables().isEmpty()) {
      throw ErrorCode.BAD_REQUEST.because(
          "There are several datasources and none is the default; give 'datasource' or 'tables'");
    }
    String table = subscription.tables().iterator().next();
    return catalog.route(null, table, subscription.caller()).datasource();
  }
}
