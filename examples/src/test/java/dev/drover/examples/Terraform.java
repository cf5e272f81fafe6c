package dev.drover.examples;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Real Terraform or OpenTofu in a sandbox, with the provider where `drover provider install` puts it by default. */
final class Terraform {
    static final String HEADER = """
            terraform {
              required_providers {
                drover = { source = "drover.internal/drover/drover" }
              }
            }
            """;

    private final Sandbox sandbox;
    private final Path program;
    private boolean initialized;

    /** @param program or {@code oldest}, for the oldest Terraform that the docs claim */
    Terraform(Sandbox sandbox, String program) {
        this.sandbox = sandbox;
        this.program = program.equals("oldest") ? Programs.oldestTerraform() : Programs.require(program);
    }

    static String example(String name) throws IOException {
        return Files.readString(
                Programs.CHECKOUT.resolve("examples").resolve(name).resolve("main.tf"));
    }

    /** The official provider's, as `terraform providers schema` gives them. */
    static JsonObject googleSchemas(Sandbox sandbox) throws IOException, InterruptedException {
        sandbox.write("schemas/main.tf", "provider \"google\" {}");
        Terraform terraform = new Terraform(sandbox, "terraform");
        terraform
                .run("-chdir=schemas", "init", "-plugin-dir=" + Programs.googleMirror())
                .ok();
        return JsonParser.parseString(terraform
                        .run("-chdir=schemas", "providers", "schema", "-json")
                        .ok())
                .getAsJsonObject()
                .getAsJsonObject("provider_schemas")
                .getAsJsonObject("registry.terraform.io/hashicorp/google");
    }

    void configure(String hcl) throws IOException, InterruptedException {
        Files.writeString(
                sandbox.home.resolve("main.tf"), hcl.contains("required_providers") ? hcl : hcl + "\n" + HEADER);
        if (!initialized) {
            sandbox.drover("provider", "install").ok();
            run("init").ok();
            initialized = true;
        }
    }

    List<String> command(String... arguments) {
        return Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                .toList();
    }

    Sandbox.Result run(String... arguments) throws IOException, InterruptedException {
        return sandbox.run(command(arguments));
    }

    /** Applies, and checks that the next plan is empty. */
    @CanIgnoreReturnValue
    String apply(String hcl) throws IOException, InterruptedException {
        configure(hcl);
        String output = run("apply", "-auto-approve").ok();
        planIsEmpty();
        return output;
    }

    void planIsEmpty() throws IOException, InterruptedException {
        run("plan", "-detailed-exitcode").ok();
    }

    void destroy() throws IOException, InterruptedException {
        run("destroy", "-auto-approve").ok();
    }
}
