/** Finding a server, and calling it with the right credentials. */
@NullMarked
package dev.drover.client;

import org.jspecify.annotations.NullMarked;
