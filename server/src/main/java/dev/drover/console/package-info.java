/** The web console: pages that are rendered here, and kept current by htmx. */
@NullMarked
package dev.drover.console;

import org.jspecify.annotations.NullMarked;
