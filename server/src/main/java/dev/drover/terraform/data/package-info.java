/** The provider's data sources. */
@NullMarked
package dev.drover.terraform.data;

import org.jspecify.annotations.NullMarked;
