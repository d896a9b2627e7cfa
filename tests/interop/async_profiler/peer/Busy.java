import java.nio.file.Files;
import java.nio.file.Path;
import one.profiler.AsyncProfiler;
import one.profiler.Counter;

/** Profiles itself, and writes that one recording to a folder both as OTLP and as folded stacks. */
public class Busy {
    static volatile long sink;

    static void spin() {
        for (int i = 0; i < 1_000_000; i++) {
            sink += i;
        }
    }

    public static void main(String[] arguments) throws Exception {
        AsyncProfiler profiler = AsyncProfiler.getInstance();
        // Unlike perf events, this timer needs no permission.
        profiler.execute("start,event=itimer,interval=2ms");
        while (profiler.getSamples() < 100) {
            spin();
        }
        profiler.stop();
        Path folder = Path.of(arguments[0]);
        Files.write(folder.resolve("profile.otlp"), profiler.dumpOtlp(Counter.SAMPLES));
        Files.writeString(folder.resolve("profile.folded"), profiler.dumpCollapsed(Counter.SAMPLES));
    }
}
