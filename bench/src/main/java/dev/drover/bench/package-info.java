/** Benchmarks of the packaged product, through the interfaces that users call. */
@NullMarked
package dev.drover.bench;

import org.jspecify.annotations.NullMarked;
