package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Real Chromium, worked by the keyboard alone. */
final class Browser implements AutoCloseable {
    final ChromeDriver driver;

    Browser(Sandbox sandbox) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Programs.require("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--lang=en-US",
                        "--window-size=1280,900",
                        "--user-data-dir=" + sandbox.home.resolve("chromium"));
        if (new com.sun.security.auth.module.UnixSystem().getUid() == 0) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Programs.require("chromedriver").toFile())
                        .build(),
                options);
    }

    /** Tried again, since a live part may be replaced at any moment. */
    private void soon(Runnable step) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(20))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(step::run);
    }

    /** A link, a button or a summary, by its text or its label. */
    void press(String name) {
        soon(() -> driver.findElement(By.xpath(
                        "//*[self::a or self::button or self::summary][normalize-space()='%1$s' or @aria-label='%1$s']"
                                .formatted(name)))
                .sendKeys(Keys.ENTER));
    }

    private WebElement field(String label) {
        return driver.findElement(
                By.xpath("//label[span='%1$s' or text()='%1$s']/*[self::input or self::select]".formatted(label)));
    }

    void type(String label, String text) {
        soon(() -> {
            WebElement field = field(label);
            boolean hasParts = field.getTagName().equals("select")
                    || Set.of("time", "date").contains(String.valueOf(field.getDomAttribute("type")));
            field.sendKeys(hasParts ? text : Keys.chord(Keys.CONTROL, "a") + text);
        });
    }

    void toggle(String label) {
        soon(() -> field(label).sendKeys(Keys.SPACE));
    }

    void sees(String... texts) {
        soon(() -> assertThat(driver.findElement(By.tagName("body")).getText().replaceAll("\\s+", " "))
                .contains(texts));
    }

    /** Light and wide, and dark and narrow, if the property {@code screenshots} names a folder. */
    void shoot(String name) throws IOException {
        String folder = System.getProperty("screenshots");
        for (String scheme : folder == null ? List.<String>of() : List.of("dark", "light")) {
            int width = scheme.equals("dark") ? 500 : 1280;
            driver.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
            driver.manage().window().setSize(new Dimension(width, 400));
            driver.manage()
                    .window()
                    .setSize(new Dimension(
                            width,
                            Math.min(
                                    1700,
                                    150
                                            + ((Number) driver.executeScript("return document.body.scrollHeight"))
                                                    .intValue())));
            Files.write(Path.of(folder, name + "-" + scheme + ".png"), driver.getScreenshotAs(OutputType.BYTES));
        }
    }

    @Override
    public void close() {
        driver.quit();
    }
}
