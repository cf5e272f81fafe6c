package dev.drover.http;

import java.io.IOException;

/** Answers the requests below one path. It checks the token itself. */
public interface Handler {
    Reply answer(Request request) throws IOException;
}
