/** Health checks that really probe. */
@NullMarked
package dev.drover.health;

import org.jspecify.annotations.NullMarked;
