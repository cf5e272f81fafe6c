/** SVG charts and their styles, for the simulation report and the console. */
@NullMarked
package dev.drover.charts;

import org.jspecify.annotations.NullMarked;
