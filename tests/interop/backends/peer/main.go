// Stand-ins for Jaeger, Tempo, Pyroscope and Grafana, below /jaeger, /tempo, /pyroscope and /grafana
// of one loopback port. They keep the limits and the oddities that those servers' manuals describe.
package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	start      = flag.Int64("start", 0, "Unix time of the first trace")
	seconds    = flag.Int64("seconds", 120, "for how long there are traces")
	rate       = flag.Int64("rate", 2, "traces a second")
	weight     = flag.Int64("weight", 1, "multiplies the samples of each span")
	header     = flag.String("header", "", "a 'Name: value' that every request must have")
	quirks     = flag.String("quirks", "", "comma-separated; see quirk's callers")
	tlsCert    = flag.String("tls-cert", "", "serves https")
	tlsKey     = flag.String("tls-key", "", "")
	tlsClients = flag.String("tls-clients", "", "the authority of client certificates")
)

func quirk(name string) bool { return strings.Contains(","+*quirks+",", ","+name+",") }

type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(body)
}

func number(r *http.Request, name string) int64 {
	value, _ := strconv.ParseInt(r.FormValue(name), 10, 64)
	return value
}

// gate stands before the backends, as a proxy does. A test can make it fail.
type gate struct {
	sync.Mutex
	next                  http.Handler
	running, mostRunning  int
	requests, credentials int
	passes, failures      int64 // After so many requests, so many fail.
	status                int
	pausedUntil           time.Time
	tooEarly              int
}

// admit gives the status with which to refuse the request, or zero.
func (g *gate) admit(r *http.Request) int {
	g.Lock()
	defer g.Unlock()
	g.requests++
	g.running++
	g.mostRunning = max(g.mostRunning, g.running)
	if r.Header.Get("Authorization") != "" {
		g.credentials++
	}
	if time.Now().Before(g.pausedUntil) {
		g.tooEarly++
	}
	if name, value, found := strings.Cut(*header, ": "); found && r.Header.Get(name) != value {
		return http.StatusUnauthorized
	}
	if g.passes--; g.passes >= 0 || g.failures == 0 {
		return 0
	}
	g.failures--
	if g.status == http.StatusTooManyRequests {
		g.pausedUntil = time.Now().Add(time.Second)
	}
	return g.status
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status := g.admit(r)
	defer func() { g.Lock(); g.running--; g.Unlock() }()
	switch status {
	case 0:
		g.next.ServeHTTP(w, r)
	case http.StatusUnauthorized:
		http.Error(w, "not accepted: "+r.Header.Get("Authorization"), status)
	case http.StatusFound:
		http.Redirect(w, r, "/elsewhere?key=hidden", status)
	default:
		w.Header().Set("Retry-After", "1")
		http.Error(w, "out of order", status)
	}
}

func (g *gate) control(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	defer g.Unlock()
	if r.FormValue("failures") != "" {
		g.passes, g.failures, g.status = number(r, "passes"), number(r, "failures"), int(number(r, "status"))
	}
	reply(w, 200, object{"requests": g.requests, "most_at_once": g.mostRunning,
		"with_credentials": g.credentials, "too_early": g.tooEarly})
}

func listen() (net.Listener, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	if *tlsCert == "" {
		return listener, "http"
	}
	certificate, err := tls.LoadX509KeyPair(*tlsCert, *tlsKey)
	if err != nil {
		log.Fatal(err)
	}
	authorities := x509.NewCertPool()
	pem, _ := os.ReadFile(*tlsClients)
	authorities.AppendCertsFromPEM(pem)
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate},
		ClientCAs: authorities, ClientAuth: tls.RequireAndVerifyClientCert}), "https"
}

func main() {
	flag.Parse()
	profiles := &pyroscope{}
	backends := map[string]http.Handler{"jaeger": jaeger(), "tempo": tempo(), "pyroscope": profiles.handler()}
	backends["grafana"] = grafana(backends)
	routes := http.NewServeMux()
	for name, handler := range backends {
		routes.Handle("/"+name+"/", http.StripPrefix("/"+name, handler))
	}
	entrance := &gate{next: routes}
	root := http.NewServeMux()
	root.Handle("/", entrance)
	root.HandleFunc("/control", entrance.control)
	root.HandleFunc("/truth", profiles.truth)
	listener, scheme := listen()
	fmt.Printf("listening %s://%s\n", scheme, listener.Addr())
	log.Fatal(http.Serve(listener, root))
}
