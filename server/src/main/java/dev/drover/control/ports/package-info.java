/** What the control plane needs from the outside: a store and drivers. */
@NullMarked
package dev.drover.control.ports;

import org.jspecify.annotations.NullMarked;
