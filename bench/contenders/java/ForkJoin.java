import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;

/** ForkJoinPool. The tasks are its own kind, so it wraps none. */
final class ForkJoin extends Pool {
  private final ForkJoinPool pool;

  ForkJoin(Load load) {
    pool = new ForkJoinPool(load.workers(), host -> new Worker(host, tally), null, false);
  }

  @Override
  ExecutorService service() {
    return pool;
  }

  @Override
  Tally.Counter counter() {
    return mine();
  }

  @Override
  void postEmpty(int count) {
    for (int i = 0; i < count; ++i) pool.execute(new Empty());
  }

  @Override
  void postWorking(int count, long steps) {
    for (int i = 0; i < count; ++i) pool.execute(new Working(steps));
  }

  @Override
  void postCapturing(int count, long steps) {
    for (int i = 0; i < count; ++i) pool.execute(new Capturing(steps, i));
  }

  @Override
  Future<Integer> submit() {
    return pool.submit(new Answering());
  }

  @Override
  void postTree(int depth) {
    pool.execute(new Node(depth));
  }

  /** The cast also proves that a worker ran the task, and not a caller that waited for it. */
  private static Tally.Counter mine() {
    return ((Worker) Thread.currentThread()).counter;
  }

  private static final class Worker extends ForkJoinWorkerThread {
    final Tally.Counter counter;

    Worker(ForkJoinPool host, Tally tally) {
      super(host);
      counter = tally.newCounter();
    }
  }

  /** As RecursiveAction, without its second virtual call. */
  private abstract static class Action extends ForkJoinTask<Integer> {
    @Override
    public Integer getRawResult() {
      return null;
    }

    @Override
    protected void setRawResult(Integer unused) {}
  }

  private static final class Empty extends Action {
    @Override
    protected boolean exec() {
      mine().countTask();
      return true;
    }
  }

  private static class Working extends Action {
    final long steps;

    Working(long steps) {
      this.steps = steps;
    }

    @Override
    protected boolean exec() {
      mine().work(steps, 3);
      return true;
    }
  }

  private static final class Capturing extends Working {
    final long a, b, c, d, e;

    Capturing(long steps, long value) {
      super(steps);
      a = b = c = d = e = value;
    }

    @Override
    protected boolean exec() {
      mine().work(steps, e);
      return true;
    }
  }

  private static final class Answering extends Action {
    private Integer result;

    @Override
    public Integer getRawResult() {
      return result;
    }

    @Override
    protected boolean exec() {
      mine().countTask();
      result = 1;
      return true;
    }
  }

  private static final class Node extends Action {
    final int depth;

    Node(int depth) {
      this.depth = depth;
    }

    @Override
    protected boolean exec() {
      if (depth > 0) {
        new Node(depth - 1).fork();
        new Node(depth - 1).fork();
      }
      mine().countTask();
      return true;
    }
  }
}
