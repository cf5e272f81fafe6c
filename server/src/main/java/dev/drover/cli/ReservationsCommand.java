package dev.drover.cli;

import dev.drover.cli.Output.Column;
import dev.drover.v1.Reservation;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "reservations",
        description = "Reservations.",
        footer = "%nExample: drover reservations list --project shop")
final class ReservationsCommand {
    @Command(name = "list", description = "Lists the project's reservations.")
    void list(@Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> output.list(
                server.resources(Reservation.getDefaultInstance()).list(remote.projectPath(), ""),
                List.of(
                        new Column<>("NAME", Reservation::getName),
                        new Column<>("ZONE", Reservation::getZone),
                        new Column<>(
                                "MACHINE_TYPE",
                                each -> each.getSpecificReservation()
                                        .getInstanceProperties()
                                        .getMachineType()),
                        new Column<>(
                                "USED", each -> each.getSpecificReservation().getInUseCount()),
                        new Column<>(
                                "COUNT", each -> each.getSpecificReservation().getCount()),
                        new Column<>(
                                "FOR",
                                each -> each.getSpecificReservationRequired()
                                        ? "those that name it"
                                        : "any that match"))));
    }
}
