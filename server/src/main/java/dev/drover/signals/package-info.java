/** Where metrics are read from. */
@NullMarked
package dev.drover.signals;

import org.jspecify.annotations.NullMarked;
