/** Compute Engine's REST API, as an adapter onto the use cases. */
@NullMarked
package dev.drover.compute;

import org.jspecify.annotations.NullMarked;
