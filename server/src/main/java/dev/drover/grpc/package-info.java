/** The drover.v1 API, as a thin adapter onto the use cases. */
@NullMarked
package dev.drover.grpc;

import org.jspecify.annotations.NullMarked;
