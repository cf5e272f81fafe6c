package dev.drover.rehearse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.resources.BadInput;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HclConfigTest {
    @Test
    void blocksAreFoundPastStringsHeredocsAndComments() {
        String text = """
            locals {
              a = "} ${ { b = "\\"}" }.b } $${ %{ if true }x%{ endif }" # backend "no" {
              c = <<-EOT
                } provisioner "no" {
                EOT
              d = [
                1, /* ] */ 2 // ]
              ]
            }
            terraform {
              backend gcs { bucket = "real" }
            }
            """;
        for (String lineEnd : List.of("\n", "\r\n")) {
            HclConfig config = new HclConfig("\uFEFF" + text.replace("\n", lineEnd));
            assertThat(config.items().getFirst().body()).extracting(Item::type).containsExactly("a", "c", "d");
            Item backend = config.items().getLast().body().getFirst();
            assertThat(backend.literal("bucket")).contains("real");
            backend.removal().run();
            assertThat(config.text()).doesNotContain("gcs").hasLineCount(12);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a {", "a = \"x", "a = <<E\nx", "}", "/* x", "a = [", "a \"b\""})
    void whatCannotBeReadIsRefused(String text) {
        assertThatThrownBy(() -> new HclConfig(text)).isInstanceOf(BadInput.class);
    }
}
