package dev.drover.drivers;

import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds a driver to the {@link Contract}. A driver's own test extends this. */
public abstract class DriverContract {
    protected final Contract contract = new Contract(
            this::open,
            Zone.newBuilder().setName("z").build(),
            InstanceProperties.newBuilder()
                    .addAllCommand(List.of("sleep", "600"))
                    .build(),
            Duration.ofSeconds(20));

    protected abstract Driver open(DriverContext context);

    protected static Set<String> clauses() {
        return Contract.CLAUSES.keySet();
    }

    @ParameterizedTest
    @MethodSource("clauses")
    void keepsTheContract(String clause) {
        Assertions.assertThatCode(() -> Contract.CLAUSES.get(clause).check(contract))
                .doesNotThrowAnyException();
    }

    @AfterEach
    protected void stopEverything() {
        contract.close();
    }
}
