/** Sits between Terraform and its providers, and answers for every type that must not act for real. */
@NullMarked
package dev.drover.rehearse.standin;

import org.jspecify.annotations.NullMarked;
