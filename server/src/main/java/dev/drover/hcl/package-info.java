/** How each resource looks in HCL, derived from its message and the field options. */
@NullMarked
package dev.drover.hcl;

import org.jspecify.annotations.NullMarked;
