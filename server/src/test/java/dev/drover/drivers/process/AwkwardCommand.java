package dev.drover.drivers.process;

import java.util.List;

/**
 * A script that gives process supervisors trouble. Each of its lasting processes has {@code $LONG} in its arguments or
 * variables. One that keeps running creates the file {@code ready}.
 *
 * @param error part of the error with which it ends by itself; empty if it keeps running
 */
record AwkwardCommand(String name, String script, String output, String error) {
    private static final String FOREGROUND = "must stay in the foreground";
    private static final String LISTEN =
            "use IO::Socket::INET; $s = IO::Socket::INET->new(LocalAddr => qq(127.0.0.1:$ENV{PORT}), Listen => 1) or die;";

    static final List<AwkwardCommand> ALL = List.of(
            lasting(
                    "reopens its output",
                    "echo a; echo b >/dev/stderr; echo c >/dev/stdout; echo d | tee /proc/self/fd/2",
                    "a\nb\nc\nd\nd\n"),
            lasting("ignores every signal that it can", "trap '' TERM INT HUP QUIT; echo a; sleep $LONG &", "a\n"),
            lasting("signals its own process group", "trap '' TERM; kill 0; echo a", "a\n"),
            lasting("has a child in another session", "setsid sleep $LONG & echo a", "a\n"),
            lasting(
                    "has an orphan with no variables in another session",
                    "(setsid env -i sleep $LONG &); echo a",
                    "a\n"),
            lasting("has a child that is stopped", "sleep $LONG & kill -STOP $!; echo a", "a\n"),
            lasting(
                    "has a child that respawns its own",
                    "(trap '' TERM; while :; do sleep $LONG; done) 2>/dev/null & echo a",
                    "a\n"),
            lasting(
                    "has a child that forks and exits without pause",
                    "perl -e '" + LISTEN
                            + " $SIG{TERM} = q(IGNORE); while (time < $^T + 60) { fork and exit; select undef, undef, undef, 0.02 }'; echo a",
                    "a\n"),
            lasting(
                    "has a child that holds the port",
                    "perl -e '" + LISTEN + " fork and exit; $SIG{TERM} = q(IGNORE); sleep 600'; echo a",
                    "a\n"),
            lasting("leaves zombies", "echo a; true & true &", "a\n"),
            lasting(
                    "has a name with brackets and spaces",
                    "cp /bin/sleep './a) Z (b'; './a) Z (b' $LONG & echo a",
                    "a\n"),
            lasting("closes its output", "echo a; exec >&- 2>&-", "a\n"),
            lasting("reads its input", "cat; read line || echo a", "a\n"),
            lasting(
                    "leaves read-only and closed folders",
                    "mkdir -p go/pkg closed; touch go/pkg/f closed/f; chmod -R a-w go; chmod 0 closed; echo a",
                    "a\n"),
            lasting(
                    "leaves a tree deeper than a path can be",
                    "perl -e 'for (1..3000) { mkdir q(dd); chdir q(dd) }'; echo a",
                    "a\n"),
            lasting(
                    "leaves links, a pipe and odd names",
                    "ln -s / root; ln -s loop loop; mkfifo pipe; touch -- \"$(printf '\\377\\n')\" -rf; echo a",
                    "a\n"),
            lasting("writes bytes that are no text", "printf '\\377\\000\\033[2J\\r\\n'", "\377\0\033[2J\r\n"),
            lasting(
                    "writes one line of a megabyte",
                    "head -c 1000000 /dev/zero | tr '\\0' x; echo",
                    "x".repeat(1_000_000)),
            lasting(
                    "writes from several processes at once",
                    "for i in 1 2 3 4; do yes same | head -n 500 & done; wait",
                    "same\n".repeat(2000)),
            new AwkwardCommand(
                    "daemonizes and sets its title",
                    "exec perl -MPOSIX -e '" + LISTEN
                            + " syswrite STDOUT, qq(a\\n); fork and exit; setsid; $0 = $ENV{LONG} . q( ) x 100000; sleep 600'",
                    "a\n",
                    FOREGROUND),
            new AwkwardCommand(
                    "backgrounds its work", "echo a; nohup sleep $LONG >/dev/null 2>&1 &", "a\n", FOREGROUND),
            new AwkwardCommand("exits in the middle of a line", "printf a; exit 3", "a\n", "status 3"),
            new AwkwardCommand(
                    "fails while a child holds its output", "sleep $LONG & echo a; exit 1", "a\n", "status 1"),
            new AwkwardCommand("crashes", "echo a; ulimit -c 0; kill -SEGV $$", "a\n", "signal 11"),
            new AwkwardCommand("is not found", "echo a; no-such-program 2>/dev/null", "a\n", "status 127"));

    private static AwkwardCommand lasting(String name, String script, String output) {
        return new AwkwardCommand(name, script + "\n: >ready; exec sleep $LONG", output, "");
    }

    @Override
    public String toString() {
        return name;
    }
}
