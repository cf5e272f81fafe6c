package dev.drover.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.datalist;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.option;
import static j2html.TagCreator.small;
import static j2html.TagCreator.span;
import static j2html.TagCreator.tag;
import static j2html.TagCreator.text;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CaseFormat;
import dev.drover.control.ControlPlane;
import dev.drover.control.Overview;
import dev.drover.engine.capacity.Room;
import dev.drover.resources.Explanations;
import dev.drover.resources.Numbers;
import dev.drover.resources.Paths;
import dev.drover.resources.ZoneRules;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.Zone;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

record ZonesScreen(ControlPlane plane) implements Pages.Screen {
    private static final int MOST_ROWS = 200;

    @Override
    public View show(Visit visit) {
        Overview.Capacity capacity = plane.overview.capacity().join();
        boolean emulated = plane.info().getEmulated();
        // An emulator has over a hundred that nobody has touched.
        List<Zone> shown = capacity.zones().stream()
                .filter(zone -> !emulated
                        || visit.has("all")
                        || capacity.inUse().contains(zone.getName())
                        || zone.getState() != Zone.State.UP
                        || zone.hasCapacity())
                .toList();
        return new View(
                "Zones",
                Map.of(),
                !emulated
                        ? text("")
                        : form(
                                        Parts.field(
                                                "Zone",
                                                Parts.box("zone", visit.values())
                                                        .attr("list", "zones")
                                                        .isRequired()),
                                        datalist(each(capacity.zones(), zone -> option().withValue(zone.getName())))
                                                .withId("zones"),
                                        Parts.field(
                                                "Capacity",
                                                Parts.numberBox("capacity", visit.values())
                                                        .withPlaceholder("No limit")),
                                        button("Set capacity"))
                                .withMethod("post")
                                .withClasses("row", "inline"),
                div(
                        Parts.card(
                                "Capacity",
                                shown.size() == capacity.zones().size()
                                        ? null
                                        : Parts.goButton(
                                                "Show all " + capacity.zones().size(), visit.link("zones", "all", "1")),
                                Parts.rows(
                                        List.of("Zone", "Region", "State", "Used", "Pools", ""),
                                        shown,
                                        zone -> cells(zone, emulated),
                                        "No group uses a zone yet.")),
                        Parts.card(
                                "Reservations",
                                more(capacity.reservations()),
                                Parts.rows(
                                        List.of("Name", "Project", "Zone", "Machine type", "Used"),
                                        first(capacity.reservations()),
                                        reservation -> List.of(
                                                reservation.getName(),
                                                reservation.getProject(),
                                                reservation.getZone(),
                                                reservation
                                                        .getSpecificReservation()
                                                        .getInstanceProperties()
                                                        .getMachineType(),
                                                usage(
                                                        reservation
                                                                .getSpecificReservation()
                                                                .getInUseCount(),
                                                        reservation
                                                                .getSpecificReservation()
                                                                .getCount())),
                                        "There are none.")),
                        Parts.card(
                                "Quotas",
                                more(capacity.quotas()),
                                Parts.rows(
                                        List.of("Name", "Project", "Location", "Counts", "Used"),
                                        first(capacity.quotas()),
                                        quota -> List.of(
                                                quota.getName(),
                                                quota.getProject(),
                                                quota.getZone() + quota.getRegion(),
                                                Explanations.words(quota.getMetric()),
                                                usage(quota.getUsage(), quota.getLimit())),
                                        "There are none."))),
                text(""));
    }

    private static <T> List<T> first(List<T> rows) {
        return rows.subList(0, Math.min(rows.size(), MOST_ROWS));
    }

    private static @Nullable DomContent more(List<?> rows) {
        return rows.size() > MOST_ROWS ? small("The first " + MOST_ROWS + " of " + rows.size()) : null;
    }

    private static List<?> cells(Zone zone, boolean emulated) {
        OptionalInt limit = Room.capacity(zone);
        Map<String, String> values = Map.of("zone", zone.getName());
        return List.of(
                zone.getName(),
                zone.getRegion(),
                div(
                        state(zone, limit),
                        zone.getProblem().isEmpty() ? null : div(small(Parts.wrapped(zone.getProblem()))),
                        ZoneRules.caveats(zone).isEmpty()
                                ? null
                                : div(small(Parts.wrapped(String.join(" ", ZoneRules.caveats(zone)))))),
                limit.isPresent()
                        ? usage(zone.getUsed(), limit.getAsInt())
                        : Numbers.show(zone.getUsed()) + ", with no limit",
                Parts.wrapped(zone.getPoolsList().stream()
                        .map(pool -> pool.getName() + (pool.hasSize() ? " (" + pool.getSize() + ")" : ""))
                        .collect(joining(", "))),
                emulated
                        ? div(
                                        Parts.act("Fill", zone.getName(), values),
                                        Parts.act(zone.getDown() ? "Restore" : "Fail", zone.getName(), values))
                                .withClass("row")
                        : "");
    }

    private static DomContent state(Zone zone, OptionalInt limit) {
        if (zone.getState() == Zone.State.UP) {
            return limit.isPresent() && zone.getUsed() >= limit.getAsInt()
                    ? Parts.badge("Full", "warn")
                    : Parts.badge("Up", "good");
        }
        return Parts.badge(
                CaseFormat.UPPER_UNDERSCORE.to(
                        CaseFormat.UPPER_CAMEL, zone.getState().name()),
                zone.getState() == Zone.State.DRAINING ? "warn" : "bad");
    }

    private static DomContent usage(int used, int limit) {
        return span(
                tag("progress")
                        .attr("value", used)
                        .attr("max", Math.max(1, limit))
                        .attr("aria-hidden", "true"),
                text(" " + used + " of " + limit));
    }

    @Override
    public String submit(Visit visit) {
        SetZoneRequest.Builder request = SetZoneRequest.newBuilder().setZone(visit.text("zone"));
        plane.emulator
                .setZone((switch (visit.text("action")) {
                            case "fail", "restore" ->
                                request.setDown(visit.text("action").equals("fail"));
                            case "fill" ->
                                request.setCapacity(plane.catalogs
                                        .zones
                                        .get(Paths.zone(request.getZone()))
                                        .join()
                                        .getUsed());
                            default ->
                                visit.has("capacity")
                                        ? request.setCapacity(visit.wholeNumber("capacity", "capacity"))
                                        : request.setUnlimited(true);
                        })
                        .build())
                .join();
        return visit.again();
    }
}
