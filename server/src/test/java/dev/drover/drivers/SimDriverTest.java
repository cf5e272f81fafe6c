package dev.drover.drivers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.v1.InstanceProperties;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimDriverTest {
    /** Nothing of it is alive, so it has nothing to survey. */
    @Test
    void itKeepsTheContractButForSurveys() {
        List<String> breached = new ArrayList<>();
        Contract.CLAUSES.forEach((name, clause) -> {
            try (Contract contract = new Contract(
                    SimDriver::new,
                    Zone.newBuilder().setName("z").build(),
                    InstanceProperties.getDefaultInstance(),
                    Duration.ZERO)) {
                clause.check(contract);
            } catch (Contract.Breach | InterruptedException _) {
                breached.add(name);
            }
        });

        assertThat(breached)
                .containsExactly("A later server finds the run, and adopts it", "An abandoned run keeps running");
    }
}
