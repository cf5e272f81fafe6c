/** The chaos run: a real cluster that is broken in seeded order, and judged by its requests and processes. */
@NullMarked
package dev.drover.chaos;

import org.jspecify.annotations.NullMarked;
