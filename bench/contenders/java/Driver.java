import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;

/**
 * Runs workloads for heddle-bench. A turn is three lines of input, each answered by a count and
 * that many numbers:
 *
 * <ol>
 *   <li>a {@link Load}: builds the pool;
 *   <li>a number of iterations: runs them;
 *   <li>anything: joins the pool, and answers with the nanoseconds that the workload measured.
 * </ol>
 */
final class Driver {
  private static final long JIT_WARM_UP_NS = 400_000_000;

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          error.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    Function<Load, Pool> make =
        arguments[0].equals("java-forkjoin") ? ForkJoin::new : ThreadPool::new;
    var input = new BufferedReader(new InputStreamReader(System.in));
    Set<String> compiled = new HashSet<>();
    for (String line; (line = input.readLine()) != null; ) {
      Load load = Load.parse(line);
      if (compiled.add(load.codePath())) warmUp(load, make);
      var workload = new Workload(load, make);
      // Java starts a pool's threads and grows its arrays only as the load demands.
      if (load.periodNs() == 0) workload.run(1);
      answer();
      long[] measured = workload.run(Integer.parseInt(input.readLine()));
      answer();
      input.readLine();
      workload.finish();
      answer(measured);
    }
  }

  /** With several pools, so that starting and joining one undoes no compiled code later. */
  private static void warmUp(Load load, Function<Load, Pool> make) throws Exception {
    long end = System.nanoTime() + JIT_WARM_UP_NS;
    for (int iterations = 1; System.nanoTime() < end; ) {
      long start = System.nanoTime();
      var workload = new Workload(load.hurried(), make);
      workload.run(iterations);
      workload.finish();
      if (System.nanoTime() - start < JIT_WARM_UP_NS / 20) iterations *= 2;
    }
  }

  private static void answer(long... numbers) {
    var text = new StringBuilder().append(numbers.length);
    for (long number : numbers) text.append(' ').append(number);
    System.out.println(text);
  }
}
