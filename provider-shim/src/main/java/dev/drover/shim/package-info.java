/** The program that Terraform launches. */
@NullMarked
package dev.drover.shim;

import org.jspecify.annotations.NullMarked;
