/** Drivers. */
@NullMarked
package dev.drover.drivers;

import org.jspecify.annotations.NullMarked;
