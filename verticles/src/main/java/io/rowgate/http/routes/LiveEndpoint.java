package io.rowgate.http.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowgate.auth.Identity;
import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.LiveRequest;
import io.rowgate.codecs.Operation;
import io.rowgate.codecs.Request;
import io.rowgate.codecs.RequestParser;
import io.rowgate.codecs.RowgateException;
import io.rowgate.config.ClientLimits;
import io.rowgate.http.access.StreamQuota;
import io.rowgate.http.connection.NumbersParameter;
import io.rowgate.http.connection.Responses;
import io.rowgate.live.LiveQueries;
import io.rowgate.live.stream.LiveStream;
import io.rowgate.live.stream.LiveStreams;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.Map;

/** {@code GET} and {@code POST /live} on one event loop. */
public final class LiveEndpoint {
  public static final String PATH = "/live";
  private static final List<String> OF_POST =
      List.of("patch", "access_token", NumbersParameter.NAME);
  private static final List<String> OF_GET =
      List.of("query", "patch", "access_token", NumbersParameter.NAME);

  private final StreamQuota quota;
  private final Responses responses;
  private final Context context;
  private final LiveStreams streams;

  public LiveEndpoint(
      LiveQueries live,
      StreamQuota quota,
      Responses responses,
      Context context,
      ClientLimits limits) {
    this.quota = quota;
    this.responses = responses;
    this.context = context;
    streams = new LiveStreams(live, context, limits.sendTimeoutMs());
  }

  public void get(HttpServerRequest request, Identity identity) {
    try {
      Parameters parameters = new Parameters(request, OF_GET);
      String text = parameters.one("query");
      if (text == null) {
        throw ErrorCode.BAD_REQUEST.because(
            "The parameter 'query' is missing; it takes the JSON of a /query");
      }
      byte[] json = text.getBytes(UTF_8);
      Request.Query query = (Request.Query) RequestParser.parse(Operation.QUERY, json, json.length);
      open(
          request,
          identity,
          parameters,
          new LiveRequest(Map.of(LiveRequest.LONE_NAME, query), false, null));
    } catch (RowgateException e) {
      responses.error(request, e.atIndex(-1));
    }
  }

  public void post(HttpServerRequest request, Identity identity, RowEndpoint bodies) {
    bodies.read(
        request,
        LiveRequest::parse,
        queries -> open(request, identity, new Parameters(request, OF_POST), queries));
  }

  /** Streams never finish by themselves, so a shutdown must end them. */
  public void close() {
    streams.close();
  }

  private void open(
      HttpServerRequest request, Identity identity, Parameters parameters, LiveRequest queries) {
    if (request.response().closed()) {
      return;
    }
    LiveStream.Requester requester =
        new LiveStream.Requester(
            identity.caller(),
            RowEndpoint.clientOf(identity, request),
            parameters.flag("patch"),
            NumbersParameter.isSafe(request),
            TypesHeader.isAsked(request));
    Runnable giveBack =
        quota.take(identity, request.remoteAddress().hostAddress(), queries.queries().size());
    if (giveBack == null) {
      EventStream.sendAway(request);
      return;
    }
    LiveStream stream;
    try {
      stream = streams.open(queries, requester);
    } catch (RuntimeException e) {
      giveBack.run();
      throw e;
    }
    EventStream response = new EventStream(context, request, giveBack, false);
    stream.sendTo(response);
    response.endWith(identity, stream::end);
  }
}
