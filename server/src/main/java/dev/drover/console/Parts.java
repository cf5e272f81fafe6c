package dev.drover.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.input;
import static j2html.TagCreator.label;
import static j2html.TagCreator.option;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.select;
import static j2html.TagCreator.small;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.tr;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import dev.drover.resources.Numbers;
import dev.drover.resources.Refusal;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import j2html.tags.ContainerTag;
import j2html.tags.DomContent;
import j2html.tags.specialized.InputTag;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The pieces that pages share. All text passes through j2html, which escapes it. */
final class Parts {
    static final String HTML = "text/html; charset=utf-8";

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("EEE d MMM yyyy HH:mm", Locale.ENGLISH);

    private Parts() {}

    static String time(Instant time) {
        return TIME.format(time.atOffset(ZoneOffset.UTC));
    }

    /** In the offset that it was written with; a dash if it is empty. */
    static String time(String timestamp) {
        return timestamp.isEmpty() ? "–" : TIME.format(OffsetDateTime.parse(timestamp));
    }

    /** @param tone {@code good}, {@code warn}, {@code bad}, {@code note} or {@code plain} */
    static DomContent badge(String words, String tone) {
        return span(words).withClasses("badge", tone);
    }

    static DomContent alert(Refusal refusal) {
        List<String> lines = refusal.code() == Refusal.Code.STALE
                ? List.of(
                        "Nothing was saved, because someone else changed this autoscaler after you opened the page. Open the page again to see their change, and repeat yours.")
                : refusal.problems().isEmpty()
                        ? List.of(refusal.getMessage())
                        : refusal.problems().stream()
                                .map(problem -> problem.describe(problem.path()
                                        .toString()
                                        .replaceFirst(".*\\.", "")
                                        .replace('_', ' ')))
                                .toList();
        return div(each(lines, line -> p(line))).withClasses("alert", "bad").attr("role", "alert");
    }

    static DomContent card(String heading, @Nullable DomContent action, DomContent... content) {
        return section(div(h2(heading), action).withClass("heading"), each(content));
    }

    static DomContent tile(String name, Object value, String detail) {
        return div(small(name), strong(value.toString()), small(detail)).withClass("tile");
    }

    /** With an id, by which htmx gives the focus back after an update. */
    static ContainerTag<?> go(String words, String href) {
        return a(words).withHref(href).withId(id(words + href));
    }

    static DomContent goButton(String words, String href) {
        return go(words, href).withClass("button");
    }

    private static String id(String text) {
        return "i" + Hashing.farmHashFingerprint64().hashString(text, UTF_8);
    }

    /** A form of one button, whose {@code action} is its first word in lower case. */
    static DomContent act(String words, String subject, Map<String, String> values) {
        return form(
                        hidden(values),
                        button(words)
                                .withName("action")
                                .withValue(Ascii.toLowerCase(words).replaceFirst(" .*", ""))
                                .withId(id(words + subject))
                                .attr("aria-label", words + " " + subject))
                .withMethod("post");
    }

    static DomContent hidden(Map<String, String> values) {
        return each(
                new TreeMap<>(values).entrySet(),
                value -> input().withType("hidden").withName(value.getKey()).withValue(value.getValue()));
    }

    /** A cell is a piece of a page, or anything else as its text. */
    static <T> DomContent rows(List<String> headings, Collection<T> items, Function<T, List<?>> cells, String ifEmpty) {
        if (items.isEmpty()) {
            return p(ifEmpty).withClass("empty");
        }
        return div(table(
                        thead(tr(each(headings, heading -> th(heading)))),
                        tbody(each(
                                items,
                                item -> tr(each(
                                        cells.apply(item),
                                        cell -> cell instanceof DomContent content
                                                ? td(content)
                                                : td(cell.toString())))))))
                .withClass("table");
    }

    static DomContent wrapped(String words) {
        return span(words).withClass("wrap");
    }

    static DomContent field(String name, DomContent control) {
        return label(span(name), control).withClass("field");
    }

    static InputTag box(String name, Map<String, String> values) {
        return input().withName(name).withValue(values.getOrDefault(name, ""));
    }

    static InputTag numberBox(String name, Map<String, String> values) {
        return box(name, values).withType("number").withMin("0").withStep("any");
    }

    static DomContent tick(String words, String name, Map<String, String> values) {
        return label(input().withType("checkbox").withName(name).withCondChecked(values.containsKey(name)), text(words))
                .withClass("tick");
    }

    /** @param choices their text, by value */
    static DomContent choice(String name, Map<String, String> choices, Map<String, String> values) {
        return select(each(
                        choices.entrySet(),
                        each -> option(each.getValue())
                                .withValue(each.getKey())
                                .withCondSelected(each.getKey().equals(values.get(name)))))
                .withName(name);
    }

    static DomContent zoneCounts(Map<String, GroupStatus.ZoneCount> zones) {
        return zones.isEmpty()
                ? small("No instances")
                : div(each(new TreeMap<>(zones).entrySet(), zone -> {
                            GroupStatus.ZoneCount count = zone.getValue();
                            boolean whole = count.getServing() >= count.getInstances();
                            return badge(
                                    zone.getKey() + " " + Numbers.show(count.getServing())
                                            + (whole ? "" : " of " + Numbers.show(count.getInstances())),
                                    whole ? "plain" : "warn");
                        }))
                        .withClass("chips");
    }

    /** The trail of a page below a group's. */
    static Map<String, String> below(InstanceGroupManager group) {
        return ImmutableMap.of("Groups", "", group.getName(), group.getPath());
    }
}
