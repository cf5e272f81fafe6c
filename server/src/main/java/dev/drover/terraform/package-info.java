/** The Terraform provider: its resident host, and Drover's resources on top of the protocol layer. */
@NullMarked
package dev.drover.terraform;

import org.jspecify.annotations.NullMarked;
