/** Both ends of the protocol for drivers that run elsewhere. */
@NullMarked
package dev.drover.drivers.remote;

import org.jspecify.annotations.NullMarked;
