/** Instances as processes on this machine. It needs Linux's /proc, and setsid and setpriv from util-linux. */
@NullMarked
package dev.drover.drivers.process;

import org.jspecify.annotations.NullMarked;
