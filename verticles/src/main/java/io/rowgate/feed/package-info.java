/**
 * The feed of each datasource: it wires a source to its log and its readers. See docs/design.md.
 *
 * <p>Made at the start, and then used by any thread. It holds no subscriber.
 */
package io.rowgate.feed;
