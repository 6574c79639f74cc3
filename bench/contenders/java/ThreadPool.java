import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** ThreadPoolExecutor, over the queue that Java has for the load's bound. */
final class ThreadPool extends Pool {
  private final ThreadPoolExecutor pool;
  private final ThreadLocal<Tally.Counter> callers = ThreadLocal.withInitial(tally::newCounter);

  ThreadPool(Load load) {
    pool =
        new ThreadPoolExecutor(
            load.workers(),
            load.workers(),
            0,
            TimeUnit.SECONDS,
            queueOf(load.capacity()),
            body -> new Worker(body, tally),
            load.callerRuns() ? new ThreadPoolExecutor.CallerRunsPolicy() : ThreadPool::block);
  }

  @Override
  ExecutorService service() {
    return pool;
  }

  @Override
  Tally.Counter counter() {
    return Thread.currentThread() instanceof Worker worker ? worker.counter : callers.get();
  }

  @Override
  void postEmpty(int count) {
    Runnable task = () -> counter().countTask();
    for (int i = 0; i < count; ++i) pool.execute(task);
  }

  @Override
  void postWorking(int count, long steps) {
    for (int i = 0; i < count; ++i) pool.execute(() -> counter().work(steps, 3));
  }

  @Override
  void postCapturing(int count, long steps) {
    for (int i = 0; i < count; ++i) {
      long a = i, b = i, c = i, d = i, e = i;
      pool.execute(() -> counter().work(steps, a + b + c + d + e));
    }
  }

  @Override
  Future<Integer> submit() {
    return pool.submit(
        () -> {
          counter().countTask();
          return 1;
        });
  }

  @Override
  void postTree(int depth) {
    pool.execute(
        () -> {
          if (depth > 0) {
            postTree(depth - 1);
            postTree(depth - 1);
          }
          counter().countTask();
        });
  }

  private static BlockingQueue<Runnable> queueOf(int capacity) {
    if (capacity < 0) return new LinkedBlockingQueue<>();
    return capacity == 0 ? new SynchronousQueue<>() : new ArrayBlockingQueue<>(capacity);
  }

  private static void block(Runnable task, ThreadPoolExecutor full) {
    try {
      full.getQueue().put(task);
    } catch (InterruptedException error) {
      throw new IllegalStateException(error);
    }
  }

  private static final class Worker extends Thread {
    final Tally.Counter counter;

    Worker(Runnable body, Tally tally) {
      super(body);
      counter = tally.newCounter();
    }
  }
}
