package dev.drover.console;

import j2html.tags.DomContent;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A page's content.
 *
 * @param trail the links above it, by their text
 * @param live the part that is kept current; it holds no field that someone could be typing in
 * @param before and {@code after} stand around that
 */
record View(
        String title,
        Map<String, String> trail,
        DomContent before,
        @Nullable DomContent live,
        DomContent after) {}
