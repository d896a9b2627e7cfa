package spanfire;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import io.pyroscope.vendor.one.profiler.AsyncProfiler;

/**
 * Keeps each thread's label equal to the span that is current in it. The agent carries the context
 * into executors and callbacks, so the label follows a request from thread to thread.
 */
final class LabellingContextStorage implements ContextStorage {
    private final ContextStorage storage;
    private final AsyncProfiler profiler;

    LabellingContextStorage(ContextStorage storage, AsyncProfiler profiler) {
        this.storage = storage;
        this.profiler = profiler;
    }

    @Override
    public Scope attach(Context context) {
        Scope scope = storage.attach(context);
        // The label would stay with the carrier thread, and pass to other requests.
        if (Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread")) {
            return scope;
        }
        relabel();
        return () -> {
            scope.close();
            relabel();
        };
    }

    @Override
    public Context current() {
        return storage.current();
    }

    @Override
    public Context root() {
        return storage.root();
    }

    private void relabel() {
        Context context = storage.current();
        Span span = context == null ? Span.getInvalid() : Span.fromContext(context);
        profiler.setTracingContext(Long.parseUnsignedLong(span.getSpanContext().getSpanId(), 16), 0);
    }
}
