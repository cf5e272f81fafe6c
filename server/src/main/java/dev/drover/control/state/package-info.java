/** The stored state, held in memory, with its indexes and the journal that makes changes to it atomic. */
@NullMarked
package dev.drover.control.state;

import org.jspecify.annotations.NullMarked;
