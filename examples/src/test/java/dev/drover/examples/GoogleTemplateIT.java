package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.drover.client.Connection;
import dev.drover.hcl.Block;
import dev.drover.hcl.HclResources;
import dev.drover.hcl.Member;
import dev.drover.resources.Kinds;
import dev.drover.v1.InstanceTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A template that was written for the official provider moves over by renaming. */
class GoogleTemplateIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void everyOfficialAttributeExistsAndKeysAreNotStored() throws Exception {
        JsonObject official = Terraform.googleSchemas(sandbox).getAsJsonObject("resource_schemas");
        List<String> faults = new ArrayList<>();
        HclResources.ALL.stream()
                .filter(type -> type.kind().equals(Kinds.TEMPLATE))
                .forEach(type -> compare(
                        type.typeName(),
                        official.getAsJsonObject(type.typeName().replace("drover_", "google_")),
                        type.schema(),
                        faults));
        assertThat(faults).isEmpty();

        sandbox.startServer("--emulate");
        assertThat(new Terraform(sandbox, "terraform").apply("""
                resource "drover_compute_instance_template" "t" {
                  name   = "t"
                  labels = { team = "shop" }
                  disk {
                    source_image_encryption_key { raw_key = "hunter2" }
                  }
                  network_interface {
                    access_config {}
                  }
                }
                output "team" { value = drover_compute_instance_template.t.effective_labels.team }
                """)).contains("team = \"shop\"");
        try (Connection server = sandbox.connect()) {
            assertThat(server.resources(InstanceTemplate.getDefaultInstance()).list("", ""))
                    .singleElement()
                    .asString()
                    .doesNotContain("hunter2");
        }
    }

    private static void compare(String path, JsonObject official, Block ours, List<String> faults) {
        for (String kind : List.of("attributes", "block_types")) {
            if (official.getAsJsonObject("block").get(kind) instanceof JsonObject members) {
                members.asMap().forEach((name, element) -> {
                    JsonObject theirs = element.getAsJsonObject();
                    Optional<Member> member = ours.members().stream()
                            .filter(each -> each.name().equals(name))
                            .findFirst();
                    if (member.isEmpty()) {
                        faults.add(path + "." + name + " is missing");
                    } else if (theirs.has("block")) {
                        compare(path + "." + name, theirs, member.get().nested().orElseThrow(), faults);
                    } else if (theirs.has("optional")
                            && !name.equals("id")
                            && Set.of(Member.Mode.COMPUTED, Member.Mode.REQUIRED)
                                    .contains(member.get().mode())) {
                        faults.add(path + "." + name + " is not optional");
                    }
                });
            }
        }
    }
}
