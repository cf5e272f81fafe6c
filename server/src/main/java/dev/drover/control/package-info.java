/** The use cases and the reconciler. One thread, the control loop, reads and writes all of their state. */
@NullMarked
package dev.drover.control;

import org.jspecify.annotations.NullMarked;
