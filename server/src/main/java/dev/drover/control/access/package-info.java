/** Who is calling, what they may do, and the record of what they did. */
@NullMarked
package dev.drover.control.access;

import org.jspecify.annotations.NullMarked;
