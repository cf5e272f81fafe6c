package dev.drover.cli;

/** Text for a POSIX shell. */
final class Shell {
    private Shell() {}

    static String quote(Object text) {
        return "'" + text.toString().replace("'", "'\\''") + "'";
    }
}
