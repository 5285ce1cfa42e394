import curator.logger.Entity;
import curator.logger.ProvenanceLogger;
import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Prints the median microseconds of each piece of work. They take turns, so load affects all. */
class StepCost {
  private static final int WARM_UP_ROUNDS = 3000;
  private static final int ROUNDS = 1001;
  private static final int REPEATS = 40;

  public static void main(String[] args) {
    // The patterns escape no text from a logger of this name, so the floor is at its lowest.
    Logger log = LoggerFactory.getLogger("floor.prov");
    ProvenanceLogger prov = ProvenanceLogger.forService("billing");
    String sameSize = "x".repeat(Integer.parseInt(args[0]));
    Runnable[] work = {
      () ->
          prov.activity("resize")
              .used(Entity.create())
              .run(step -> step.generated(Entity.create())),
      () -> log.info(sameSize),
      () -> log.info("resized {} to {} pixels in {} ms", "in/a.jpg", 640, 3.25),
    };
    double[][] times = new double[work.length][ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      for (int each = 0; each < work.length; each++) {
        long started = System.nanoTime();
        for (int repeat = 0; repeat < REPEATS; repeat++) {
          work[each].run();
        }
        times[each][Math.max(round, 0)] = (System.nanoTime() - started) / 1e3 / REPEATS;
      }
    }
    for (double[] taken : times) {
      Arrays.sort(taken);
      System.out.println(taken[ROUNDS / 2]);
    }
  }
}
