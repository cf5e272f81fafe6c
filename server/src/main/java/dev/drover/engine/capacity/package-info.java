/** The room in zones, and who holds it. */
@NullMarked
package dev.drover.engine.capacity;

import org.jspecify.annotations.NullMarked;
