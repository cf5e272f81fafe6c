package dev.drover.terraform.protocol;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.X509TrustManager;

/** Trusts exactly one client certificate. */
final class PinnedTrust implements X509TrustManager {
    private final X509Certificate expected;

    PinnedTrust(X509Certificate expected) {
        this.expected = expected;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        if (!chain[0].equals(expected)) {
            throw new CertificateException("This is not the certificate of the Terraform that launched the provider");
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("A provider calls no TLS server with this trust");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
