/**
 * Every decision: a snapshot and an instant go in, and changes with their reasons come out. No I/O, threads or clock.
 */
@NullMarked
package dev.drover.engine;

import org.jspecify.annotations.NullMarked;
