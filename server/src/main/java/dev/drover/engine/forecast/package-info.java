/** Predictive autoscaling: a group's load history, and what it says about the next minutes. */
@NullMarked
package dev.drover.engine.forecast;

import org.jspecify.annotations.NullMarked;
