/** The real control plane on a virtual clock, with nothing stored and nothing running: for linting and for replays. */
@NullMarked
package dev.drover.simulate;

import org.jspecify.annotations.NullMarked;
