/** Reads groups, autoscalers and what they use from the output of {@code terraform show -json}. */
@NullMarked
package dev.drover.plan;

import org.jspecify.annotations.NullMarked;
