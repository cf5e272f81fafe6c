/** Reading and writing resources, and the rules that need the rest of the fleet to judge. */
@NullMarked
package dev.drover.control.catalog;

import org.jspecify.annotations.NullMarked;
