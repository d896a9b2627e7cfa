import io.pyroscope.PyroscopeAsyncProfiler;
import io.pyroscope.javaagent.ProfilerDelegate;
import io.pyroscope.javaagent.api.Logger;
import io.pyroscope.javaagent.config.Config;
import io.pyroscope.javaagent.impl.DefaultLogger;
import io.pyroscope.javaagent.impl.PyroscopeExporter;
import io.pyroscope.labels.v2.LabelsSet;
import io.pyroscope.labels.v2.Pyroscope;
import io.pyroscope.labels.v2.ScopedContext;
import java.time.Instant;

/** Makes one recording under a label and a span id, and uploads it as the environment says. */
public class Tagged {
    static volatile long sink;

    static void spin() {
        while (PyroscopeAsyncProfiler.getAsyncProfiler().getSamples() < 50) {
            for (int i = 0; i < 1_000_000; i++) {
                sink += i;
            }
        }
    }

    public static void main(String[] arguments) {
        var config = Config.build();
        var profiler = ProfilerDelegate.create(config);
        var start = Instant.now();
        profiler.start();
        ScopedContext.ENABLED.set(true);
        PyroscopeAsyncProfiler.getAsyncProfiler().setTracingContext(-123, 0);
        Pyroscope.LabelsWrapper.run(new LabelsSet("tenant", "acme"), Tagged::spin);
        profiler.stop();
        var exporter = new PyroscopeExporter(config, new DefaultLogger(Logger.Level.ERROR, System.err));
        exporter.export(profiler.dumpProfile(start, Instant.now()));
        exporter.stop();
    }
}
