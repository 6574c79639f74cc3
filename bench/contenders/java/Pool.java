import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** What the workloads ask of a pool. Every task counts itself in the tally. */
abstract class Pool {
  final Tally tally = new Tally();

  abstract ExecutorService service();

  /** The counter of the thread that runs a task. */
  abstract Tally.Counter counter();

  abstract void postEmpty(int count);

  abstract void postWorking(int count, long steps);

  /** Each task carries 48 bytes. */
  abstract void postCapturing(int count, long steps);

  abstract Future<Integer> submit();

  abstract void postTree(int depth);
}
