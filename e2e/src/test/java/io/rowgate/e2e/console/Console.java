package io.rowgate.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowgate.e2e.kit.Browser;
import io.rowgate.e2e.kit.Gateway;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.awaitility.core.ConditionTimeoutException;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The console in the browser, as a user drives it. */
final class Console {
  /** Highlights fade, so a slow test would miss them if it only looked now and then. */
  private static final String RECORD_HIGHLIGHTS =
      """
      window.highlights = new Set();
      new MutationObserver(() => {
        for (const kind of ["inserted", "updated", "deleted"]) {
          for (const node of document.querySelectorAll(`#grid .${kind}`)) {
            highlights.add(`${kind} ${(node.cells?.[0] ?? node).textContent}`);
          }
        }
      }).observe(document.body, { subtree: true, childList: true, attributes: true });
      """;

  private static final String TEXTS =
      """
      return [...document.querySelectorAll(arguments[0])]
        .filter((node) => node.checkVisibility())
        .map((node) => node.cells ? [...node.cells].map((cell) => cell.textContent).join("|") : node.textContent);
      """;

  final Browser browser = Browser.shared();

  Console(Gateway gateway, String table) {
    browser.open(gateway.http().uri("/#datasource=main&table=" + table));
    browser.script(RECORD_HIGHLIGHTS);
  }

  Console awaitLive() {
    expect("#live", "Live");
    return expectThat("#range", texts -> assertThat(texts.get(0)).contains("row"));
  }

  /** The text of each visible match; a row's cells are joined by bars. */
  List<String> texts(String selector) {
    return strings(browser.script(TEXTS, selector));
  }

  Console expect(String selector, String... texts) {
    return expectThat(selector, found -> assertThat(found).containsExactly(texts));
  }

  Console expectRows(String... rows) {
    return expect("#grid tbody tr:not(.deleted)", rows);
  }

  Console expectText(String selector, String... parts) {
    return expectThat(selector, found -> assertThat(String.join("\n", found)).contains(parts));
  }

  Console expectThat(String selector, Consumer<List<String>> check) {
    return eventually(() -> check.accept(texts(selector)));
  }

  Console expectHighlights(String... all) {
    return eventually(
        () -> assertThat(strings(browser.script("return [...highlights]"))).containsExactly(all));
  }

  Console eventually(Runnable check) {
    try {
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(50))
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(check::run);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(
          "The page says " + texts(".problem") + " and logged " + browser.errors(), e);
    }
    return this;
  }

  WebElement find(String selector) {
    return browser.driver().findElement(By.cssSelector(selector));
  }

  Console click(String selector) {
    find(selector).click();
    return this;
  }

  /** Replaces what a control holds, or picks the option that begins so. */
  Console type(String selector, String text) {
    WebElement control = find(selector);
    control.sendKeys(
        control.getTagName().equals("select") ? "" : Keys.chord(Keys.CONTROL, "a"), text);
    return this;
  }

  /** Types into the editor's field of a column, counted from 1. */
  Console fill(int column, String text) {
    return type(".field:nth-child(" + column + ") label:first-child > :last-child", text);
  }

  /** Presses keys wherever the focus is. */
  Console press(CharSequence... keys) {
    new Actions(browser.driver()).sendKeys(keys).perform();
    return this;
  }

  Console expectEditorClosed() {
    return expect("#editor");
  }

  private static List<String> strings(Object list) {
    return ((List<?>) list).stream().map(String::valueOf).toList();
  }
}
