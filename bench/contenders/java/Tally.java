import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/** As harness/tally.hpp: each thread counts its tasks on a cache line of its own. */
final class Tally {
  private static final long PATIENCE_NS = 30_000_000_000L;

  static final class Counter {
    private static final int MIDDLE = 16;
    private final AtomicLongArray padded = new AtomicLongArray(2 * MIDDLE);

    void countTask() {
      padded.setRelease(MIDDLE, padded.getPlain(MIDDLE) + 1);
    }

    /** Counts a task of arithmetic, whose result is kept so that the compiler must work it out. */
    void work(long steps, long value) {
      for (long step = 0; step < steps; ++step) value = value * value + 1;
      padded.setPlain(MIDDLE + 1, value);
      countTask();
    }
  }

  private final List<Counter> counters = new CopyOnWriteArrayList<>();
  private long expected;

  Counter newCounter() {
    var counter = new Counter();
    counters.add(counter);
    return counter;
  }

  /** Returns once so many more have counted themselves. */
  void await(long tasks) {
    expected += tasks;
    long start = System.nanoTime();
    long atStart = counted();
    for (long seen = atStart; seen < expected; seen = counted()) {
      long looked = System.nanoTime();
      long waited = looked - start;
      if (waited > PATIENCE_NS) check();
      long left = seen == atStart ? waited : waited * (expected - seen) / (seen - atStart);
      if (left > 200_000) {
        LockSupport.parkNanos(Math.min(Math.min(left / 2, 2 * waited), 1_000_000));
      } else {
        while (System.nanoTime() < looked + 5_000) Thread.yield();
      }
    }
  }

  void check() {
    if (counted() != expected) {
      throw new IllegalStateException("the pool ran " + counted() + " tasks of " + expected);
    }
  }

  private long counted() {
    long total = 0;
    for (Counter counter : counters) total += counter.padded.getAcquire(Counter.MIDDLE);
    return total;
  }
}
