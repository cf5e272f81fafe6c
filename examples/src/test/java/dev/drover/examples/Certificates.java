package dev.drover.examples;

import dev.drover.terraform.protocol.HostIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;

/** A certificate for {@code localhost} that is its own authority. */
final class Certificates {
    private Certificates() {}

    /** Writes NAME.pem and NAME.key, and returns the first. */
    static Path write(Path folder, String name) throws IOException, GeneralSecurityException {
        HostIdentity identity = HostIdentity.generate("secp256r1");
        Files.writeString(
                folder.resolve(name + ".key"), pem("PRIVATE KEY", identity.key().getEncoded()));
        return Files.writeString(
                folder.resolve(name + ".pem"),
                pem("CERTIFICATE", identity.certificate().getEncoded()));
    }

    static String key(Path certificate) {
        return certificate.toString().replaceFirst("pem$", "key");
    }

    private static String pem(String type, byte[] content) {
        return "-----BEGIN " + type + "-----\n" + Base64.getMimeEncoder().encodeToString(content) + "\n-----END " + type
                + "-----\n";
    }
}
