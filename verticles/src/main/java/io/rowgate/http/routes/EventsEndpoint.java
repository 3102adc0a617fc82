package io.rowgate.http.routes;

import io.rowgate.auth.Identity;
import io.rowgate.codecs.RowgateException;
import io.rowgate.feed.Feed;
import io.rowgate.feed.Feeds;
import io.rowgate.feed.stream.Streams;
import io.rowgate.feed.stream.Subscriber;
import io.rowgate.http.access.StreamQuota;
import io.rowgate.http.connection.NumbersParameter;
import io.rowgate.http.connection.Responses;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;

/** {@code GET /events} on one event loop. */
public final class EventsEndpoint {
  public static final String PATH = "/events";

  private final Feeds feeds;
  private final StreamQuota quota;
  private final Responses responses;
  private final Context context;
  private final Streams streams;

  public EventsEndpoint(Feeds feeds, StreamQuota quota, Responses responses, Context context) {
    this.quota = quota;
    this.feeds = feeds;
    this.responses = responses;
    this.context = context;
    streams = new Streams(context);
  }

  public void handle(HttpServerRequest request, Identity identity) {
    if (request.response().closed()) {
      return;
    }
    EventsQuery query;
    Feed feed;
    Runnable giveBack;
    try {
      query = EventsQuery.of(request, identity.caller(), feeds);
      feed = feeds.route(query.datasource(), query.subscription());
      giveBack = quota.take(identity, request.remoteAddress().hostAddress(), 0);
    } catch (RowgateException e) {
      responses.error(request, e);
      return;
    }
    if (giveBack == null) {
      EventStream.sendAway(request);
      return;
    }
    EventStream stream =
        new EventStream(context, request, giveBack, NumbersParameter.isSafe(request));
    Subscriber subscriber =
        streams.open(feed, query.subscription(), query.lastId(), identity.maxHistoryMs(), stream);
    stream.endWith(identity, subscriber::end);
  }

  /** Streams never finish by themselves, so a shutdown must end them. */
  public void close() {
    streams.close();
  }
}
