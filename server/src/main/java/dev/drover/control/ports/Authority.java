package dev.drover.control.ports;

import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * The right by which this server acts on instances.
 *
 * @param epoch higher for each later leader
 * @param isHeld false once another server may have taken over
 * @param tokens gives each run's own token
 */
public record Authority(String storeId, long epoch, BooleanSupplier isHeld, Function<Driver.Run, String> tokens) {}
