/** The names, defaults and validation of each resource: the only copy, which every interface calls. */
@NullMarked
package dev.drover.resources;

import org.jspecify.annotations.NullMarked;
