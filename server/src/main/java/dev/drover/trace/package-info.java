/** Reads recorded load, from CSV as people save it or from a Prometheus range query. */
@NullMarked
package dev.drover.trace;

import org.jspecify.annotations.NullMarked;
