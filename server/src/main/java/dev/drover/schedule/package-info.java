/** Compute Engine's cron dialect, and the starts that it gives in a time zone. */
@NullMarked
package dev.drover.schedule;

import org.jspecify.annotations.NullMarked;
