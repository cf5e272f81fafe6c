/** Runs each instance as a job on a Nomad cluster. */
@NullMarked
package dev.drover.drivers.nomad;

import org.jspecify.annotations.NullMarked;
