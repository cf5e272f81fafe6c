package dev.drover.control;

import dev.drover.resources.Refusal;

/** Bounds the bytes of all the requests and replies that one port has in flight. Any thread may call. */
public final class ByteBudget {
    /** This much of each call comes from a budget of its own, so that ordinary calls go on while large ones are refused. */
    private static final long SMALL_BYTES = 64 << 10;
    /** A request takes several times its size once it has been parsed. */
    private static final int REQUEST_WEIGHT = 4;

    private final long limit;
    private long usedSmall;
    private long usedLarge;

    public ByteBudget(long heapBytes) {
        limit = heapBytes / 16;
    }

    /** One call's part of the budget, until it is closed. */
    public final class Share implements AutoCloseable {
        private long bytes;
        private boolean closed;

        /** @throws Refusal if the budget is spent */
        public void receive(long count) {
            send(count * REQUEST_WEIGHT);
        }

        /** @throws Refusal if the budget is spent. A call that has the port to itself is never refused. */
        public void send(long count) {
            synchronized (ByteBudget.this) {
                if (closed) {
                    return;
                }
                long large = largePart(bytes + count) - largePart(bytes);
                long small = count - large;
                if ((large > 0 && usedLarge + large > limit && usedLarge > largePart(bytes))
                        || (small > 0 && usedSmall + small > limit)) {
                    // At once, or calls that arrive together would all be refused for each other's sake.
                    close();
                    throw new Refusal(
                            Refusal.Code.OVERLOADED,
                            "The server has too many bytes of requests and replies in flight. Try again shortly, or give it a larger heap with DROVER_JAVA_OPTIONS=-Xmx.");
                }
                usedLarge += large;
                usedSmall += small;
                bytes += count;
            }
        }

        @Override
        public void close() {
            synchronized (ByteBudget.this) {
                usedLarge -= largePart(bytes);
                usedSmall -= bytes - largePart(bytes);
                bytes = 0;
                closed = true;
            }
        }
    }

    private static long largePart(long bytes) {
        return Math.max(0, bytes - SMALL_BYTES);
    }

    public Share open() {
        return new Share();
    }
}
