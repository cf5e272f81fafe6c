/** The one thread that changes the fleet: requests, reports and wake-ups in, durable commits and driver calls out. */
@NullMarked
package dev.drover.control.loop;

import org.jspecify.annotations.NullMarked;
