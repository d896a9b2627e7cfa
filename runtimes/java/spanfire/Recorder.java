package spanfire;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.resources.Resource;
import io.pyroscope.vendor.okhttp3.OkHttpClient;
import io.pyroscope.vendor.okhttp3.Request;
import io.pyroscope.vendor.okhttp3.RequestBody;
import io.pyroscope.vendor.one.profiler.AsyncProfiler;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.Proxy;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;

/** Takes CPU samples, and sends them to Spanfire each second and when the JVM shuts down. */
final class Recorder {
    private static final long UPLOAD_INTERVAL_MILLIS = 1000;
    private static final long MAX_FILE_BYTES = 32 << 20;
    private static final int CHUNK_SIZE_OFFSET = 8;
    private static final String[] RESOURCE_KEYS = {"service.namespace", "service.version", "service.instance.id"};

    private final AsyncProfiler profiler;
    private final String url;
    private final Path file = Files.createTempFile("spanfire", ".jfr");
    /** The profiler's own copy of OkHttp, which the agent does not know and so makes no spans for. */
    private final OkHttpClient client = new OkHttpClient.Builder().proxy(Proxy.NO_PROXY).build();
    private boolean running;
    private long takenBytes;
    /** The first chunk, which alone says how samples are taken, and so goes before each of the others. */
    private byte[] settings;

    Recorder(AsyncProfiler profiler, Resource resource) throws IOException {
        this.profiler = profiler;
        StringJoiner name = new StringJoiner(",", valueOf(resource, "service.name") + "{", "}");
        for (String key : RESOURCE_KEYS) {
            name.add(key + "=" + valueOf(resource, key));
        }
        url = System.getenv("SPANFIRE_RECEIVER") + "/ingest?format=jfr&warmup=apart&name="
                + URLEncoder.encode(name.toString(), "UTF-8");
    }

    void start() throws IOException {
        startSampling();
        Thread uploader = new Thread(this::uploadRegularly, "spanfire-uploader");
        uploader.setDaemon(true);
        uploader.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> upload(true), "spanfire-shutdown"));
    }

    private static String valueOf(Resource resource, String key) {
        String value = resource.getAttribute(AttributeKey.stringKey(key));
        return value == null ? "" : value.replaceAll("[{},]", "_");
    }

    /** Timers on each thread's CPU clock need none of the permissions that perf events do. */
    private void startSampling() throws IOException {
        profiler.execute("start,event=ctimer,interval=10ms,jfr,jfropts=0xf,loglevel=error,file=" + file);
        running = true;
        takenBytes = 0;
        settings = takeChunk();
    }

    /**
     * Ends the recording's current chunk and reads it. Stopping the profiler instead would reset the
     * timers, and so miss every thread that computes for less than 10 ms between two uploads.
     */
    private byte[] takeChunk() throws IOException {
        profiler.execute("dump,jfr");
        try (RandomAccessFile recording = new RandomAccessFile(file.toFile(), "r")) {
            recording.seek(takenBytes + CHUNK_SIZE_OFFSET);
            byte[] chunk = new byte[Math.toIntExact(recording.readLong())];
            recording.seek(takenBytes);
            recording.readFully(chunk);
            takenBytes += chunk.length;
            return chunk;
        }
    }

    private void uploadRegularly() {
        try {
            do {
                Thread.sleep(UPLOAD_INTERVAL_MILLIS);
            } while (upload(false));
        } catch (InterruptedException stopped) {
            upload(true);
        }
    }

    /** Returns whether sampling goes on. */
    private synchronized boolean upload(boolean last) {
        if (!running) {
            return false;
        }
        try {
            post(takeChunk());
            if (last || takenBytes > MAX_FILE_BYTES) {
                running = false;
                profiler.stop();
                Files.delete(file);
            }
            if (!last && !running) {
                startSampling();
            }
        } catch (IOException | IllegalStateException error) {
            running = false;
            ProfilerExtension.reportNoSamples(error);
        }
        return running;
    }

    private void post(byte[] chunk) {
        byte[] recording = ByteBuffer.allocate(settings.length + chunk.length).put(settings).put(chunk).array();
        try {
            client.newCall(new Request.Builder().url(url).post(RequestBody.create(recording, null)).build())
                    .execute()
                    .close();
        } catch (IOException ignored) {
            // Spanfire has ended, and the program lives on.
        }
    }
}
