/**
 * Live results, and the answering of repeated queries from them. See docs/design.md.
 *
 * <p>Each datasource has a verticle with one thread, which alone touches its results. The feed, the
 * workers and the event loops reach it through queues. It knows nothing of HTTP.
 */
package io.rowgate.live;
