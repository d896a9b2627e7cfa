package main

import (
	"context"
	"fmt"
	"net/http"
	_ "net/http/pprof" // Serves /debug/pprof, which Spanfire scrapes.
	"runtime"
	"time"
)

// serve answers /price and /render until the process is ended.
func serve(address string) error {
	// Without these, the mutex and block profiles stay empty.
	runtime.SetMutexProfileFraction(10)
	runtime.SetBlockProfileRate(int(time.Millisecond))

	handle("GET /price", func(ctx context.Context) any { return price(ctx) })
	handle("GET /render", func(ctx context.Context) any {
		waitForStock()
		return len(render(ctx, [32]byte{}))
	})
	return http.ListenAndServe(address, nil)
}

// handle gives each request a span, as otelhttp would.
func handle(route string, answer func(context.Context) any) {
	http.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		ctx, span := tracer.Start(r.Context(), route)
		defer span.End()
		fmt.Fprintln(w, answer(ctx))
	})
}

func waitForStock() {
	<-time.After(50 * time.Millisecond)
}
