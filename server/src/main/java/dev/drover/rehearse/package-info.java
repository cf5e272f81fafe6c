/** A scratch copy of a Terraform configuration that can reach neither its real state nor Google. */
@NullMarked
package dev.drover.rehearse;

import org.jspecify.annotations.NullMarked;
