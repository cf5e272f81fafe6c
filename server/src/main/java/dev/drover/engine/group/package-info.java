/** Which instances a group should have, in which zones, and what each should do next. */
@NullMarked
package dev.drover.engine.group;

import org.jspecify.annotations.NullMarked;
