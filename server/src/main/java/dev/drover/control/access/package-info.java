/** Who is calling, and what they may do. */
@NullMarked
package dev.drover.control.access;

import org.jspecify.annotations.NullMarked;
