/** The command line, and the one place where the parts are wired together. */
@NullMarked
package dev.drover.cli;

import org.jspecify.annotations.NullMarked;
