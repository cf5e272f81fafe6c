/** Terraform's plugin protocol 6, for any provider. */
@NullMarked
package dev.drover.terraform.protocol;

import org.jspecify.annotations.NullMarked;
