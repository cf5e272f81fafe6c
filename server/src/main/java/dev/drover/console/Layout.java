package dev.drover.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.body;
import static j2html.TagCreator.button;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.head;
import static j2html.TagCreator.header;
import static j2html.TagCreator.input;
import static j2html.TagCreator.link;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.script;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static j2html.TagCreator.title;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.drover.http.Reply;
import dev.drover.resources.Refusal;
import j2html.tags.ContainerTag;
import j2html.tags.DomContent;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What stands around every page. */
record Layout(Visit visit, Instant now, boolean emulated) {
    private static final String HTMX =
            "{\"allowEval\": false, \"includeIndicatorStyles\": false, \"historyEnabled\": false, \"attributesToSettle\": [], \"responseHandling\": [{\"code\": \"204\", \"swap\": false}, {\"code\": \"200\", \"swap\": true}, {\"code\": \"...\", \"swap\": false}]}";

    static Reply signedOut() {
        // A page that is being kept current loads itself again, and so shows this too.
        return html(
                        401,
                        "Signed out",
                        body(main(
                                h1("Drover"),
                                p(
                                        text("Run "),
                                        code("drover console"),
                                        text(" to sign in. Each link that it prints works once.")))))
                .with(Map.of("HX-Refresh", "true"));
    }

    private static Reply html(int status, String name, DomContent content) {
        return new Reply(
                status,
                Parts.HTML,
                document(j2html.TagCreator.html(
                                head(
                                        meta().withCharset("utf-8"),
                                        meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                                        meta().withName("htmx-config").withContent(HTMX),
                                        title(name + " · Drover"),
                                        link().withRel("icon").withHref("data:,"),
                                        link().withRel("stylesheet").withHref("/console/console.css"),
                                        script().withSrc("/console/htmx.js").attr("defer")),
                                content)
                        .withLang("en")));
    }

    Reply of(View view, @Nullable Refusal refusal) {
        if (visit.partial()) {
            return partial(view, refusal);
        }
        return html(
                refusal == null ? 200 : Reply.of(refusal).status(),
                view.title(),
                body(
                        a("Skip to content").withHref("#content").withClass("skip"),
                        header(
                                nav(
                                        a("Drover").withHref(visit.base()).withClass("brand"),
                                        a("Groups").withHref(visit.base()),
                                        a("Zones").withHref(visit.link("zones"))),
                                clock()),
                        main(
                                        p(each(
                                                        view.trail().entrySet(),
                                                        step -> span(
                                                                a(step.getKey()).withHref(visit.link(step.getValue())),
                                                                text(" / "))))
                                                .withClass("trail"),
                                        h1(view.title()),
                                        refusal == null ? null : Parts.alert(refusal),
                                        view.before(),
                                        view.live() == null
                                                ? null
                                                : live(view.live(), view.live().render()),
                                        view.after())
                                .withId("content")));
    }

    /** An unchanged part is not sent again, which leaves selection and scrolling alone. */
    private Reply partial(View view, @Nullable Refusal refusal) {
        if (view.live() == null) {
            return refusal == null
                    ? new Reply(200, Parts.HTML, view.before().render())
                    : new Reply(204, Parts.HTML, "").with(Map.of("HX-Refresh", "true"));
        }
        String content = view.live().render();
        return visit.text("seen").equals(digest(content))
                ? new Reply(204, Parts.HTML, "")
                : new Reply(
                        200,
                        Parts.HTML,
                        live(view.live(), content).render()
                                + time().attr("hx-swap-oob", "true").render());
    }

    private DomContent live(DomContent content, String rendered) {
        return div(content)
                .withId("live")
                .attr("hx-get", visit.again("seen", digest(rendered)))
                .attr("hx-trigger", "every 1s")
                .attr("hx-swap", "outerHTML");
    }

    /** With the minute, so that the clock in the header moves too. */
    private String digest(String content) {
        return Hashing.farmHashFingerprint64()
                .hashString(content + Parts.time(now), UTF_8)
                .toString();
    }

    private ContainerTag<?> time() {
        return span(Parts.time(now) + " UTC").withId("now");
    }

    private DomContent clock() {
        if (!emulated) {
            return time();
        }
        return div(
                        Parts.badge("Emulator", "note"),
                        time(),
                        form(each(
                                        List.of("15m", "1h", "1d"),
                                        step -> button("+" + step)
                                                .withName("clock")
                                                .withValue(step)
                                                .attr("aria-label", "Advance the clock by " + step)))
                                .withMethod("post"),
                        form(
                                        input().withName("clock")
                                                .withPlaceholder("Span or time")
                                                .attr("aria-label", "Move the clock by a span, or to a time")
                                                .isRequired(),
                                        button("Move"))
                                .withMethod("post"))
                .withClass("row");
    }
}
