package dev.drover.client;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** Keys and trust from PEM files. A file's name may be empty: then there is no key, or the system's trust. */
public final class Tls {
    private Tls() {}

    public static SSLContext context(String certificateFile, String keyFile, String caFile) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(certificateFile.isEmpty() ? null : keys(certificateFile, keyFile), trust(caFile), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static KeyManager[] keys(String certificateFile, String keyFile) {
        try {
            PrivateKeyInfo key = read(keyFile).stream()
                    .map(part -> part instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : part)
                    .filter(PrivateKeyInfo.class::isInstance)
                    .map(PrivateKeyInfo.class::cast)
                    .findFirst()
                    .orElseThrow(() -> new ClientException(
                            keyFile + " holds no private key. Give a PEM file with one that has no password."));
            PrivateKey secret = new JcaPEMKeyConverter().getPrivateKey(key);
            List<X509Certificate> chain = certificates(certificateFile);
            if (!arePair(secret, chain.getFirst().getPublicKey())) {
                throw new ClientException("The key in " + keyFile + " is not that of the first certificate in "
                        + certificateFile + ". Give its own key.");
            }
            KeyStore store = emptyStore();
            store.setKeyEntry("key", secret, new char[0], chain.toArray(X509Certificate[]::new));
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(store, new char[0]);
            return factory.getKeyManagers();
        } catch (IOException | GeneralSecurityException e) {
            throw unusable(certificateFile + " with the key " + keyFile, e);
        }
    }

    private static boolean arePair(PrivateKey secret, java.security.PublicKey known) throws GeneralSecurityException {
        java.security.Signature signature = java.security.Signature.getInstance(
                switch (secret.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> secret.getAlgorithm();
                });
        signature.initSign(secret);
        byte[] signed = signature.sign();
        signature.initVerify(known);
        return signature.verify(signed);
    }

    public static TrustManager[] trust(String caFile) {
        try {
            KeyStore store = null;
            if (!caFile.isEmpty()) {
                store = emptyStore();
                for (X509Certificate certificate : certificates(caFile)) {
                    store.setCertificateEntry(Integer.toString(store.size()), certificate);
                }
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return factory.getTrustManagers();
        } catch (IOException | GeneralSecurityException e) {
            throw unusable(caFile, e);
        }
    }

    /** The file's certificates as PEM, without any key that it holds too. */
    public static String certificatesAlone(String file) throws IOException {
        return pem(Iterables.filter(read(file), X509CertificateHolder.class));
    }

    public static String pem(Iterable<?> parts) throws IOException {
        java.io.StringWriter text = new java.io.StringWriter();
        try (var pem = new org.bouncycastle.openssl.jcajce.JcaPEMWriter(text)) {
            for (Object part : parts) {
                pem.writeObject(part);
            }
        }
        return text.toString();
    }

    private static List<X509Certificate> certificates(String file) throws IOException, CertificateException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (X509CertificateHolder each : Iterables.filter(read(file), X509CertificateHolder.class)) {
            certificates.add(new JcaX509CertificateConverter().getCertificate(each));
        }
        if (certificates.isEmpty()) {
            throw new CertificateException("it holds no certificate");
        }
        return certificates;
    }

    private static List<Object> read(String file) throws IOException {
        List<Object> parts = new ArrayList<>();
        try (PEMParser parser = new PEMParser(Files.newBufferedReader(Path.of(file)))) {
            for (Object part = parser.readObject(); part != null; part = parser.readObject()) {
                parts.add(part);
            }
        }
        return parts;
    }

    private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }

    private static ClientException unusable(String file, Exception cause) {
        return new ClientException(file + " cannot be used for TLS (" + cause + "). Give a readable PEM file.");
    }
}
