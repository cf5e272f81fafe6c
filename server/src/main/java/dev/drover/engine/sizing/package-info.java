/** How many instances a group should have. */
@NullMarked
package dev.drover.engine.sizing;

import org.jspecify.annotations.NullMarked;
