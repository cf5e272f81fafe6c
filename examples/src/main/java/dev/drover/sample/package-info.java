/** A program that uses Drover's gRPC API. */
@NullMarked
package dev.drover.sample;

import org.jspecify.annotations.NullMarked;
