package main

import (
	"encoding/hex"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// jaeger is version 2.12, which ignores query.attributes.
func jaeger() http.Handler {
	refuse := func(w http.ResponseWriter, status int, message string) {
		reply(w, status, object{"error": object{"httpCode": status, "message": message}})
	}
	answer := func(w http.ResponseWriter, found []trace) {
		var all []object
		for _, t := range found {
			all = append(all, t.resourceSpans(false)...)
		}
		if len(found) == 0 {
			refuse(w, 404, "No traces found")
			return
		}
		reply(w, 200, object{"result": object{"resourceSpans": all}})
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Write([]byte("<!doctype html><html><title>Jaeger UI</title></html>"))
	})
	routes.HandleFunc("/api/v3/services", func(w http.ResponseWriter, r *http.Request) {
		reply(w, 200, object{"services": []string{"shop", "prices"}})
	})
	routes.HandleFunc("/api/v3/traces/{id}", func(w http.ResponseWriter, r *http.Request) {
		if t, known := traceOf(r.PathValue("id")); known {
			answer(w, []trace{t})
		} else {
			answer(w, nil)
		}
	})
	routes.HandleFunc("/api/v3/traces", func(w http.ResponseWriter, r *http.Request) {
		from, fromErr := time.Parse(time.RFC3339Nano, r.FormValue("query.start_time_min"))
		to, toErr := time.Parse(time.RFC3339Nano, r.FormValue("query.start_time_max"))
		shortest, _ := time.ParseDuration(r.FormValue("query.duration_min"))
		if fromErr != nil || toErr != nil || number(r, "query.num_traces") <= 0 {
			refuse(w, 500, "both times and a search depth are required")
			return
		}
		if quirk("jaeger-ignores-time") {
			from, to = time.Unix(0, 0), time.Now()
		}
		answer(w, firstMatches(firstFrom(from.UnixNano()-second), firstFrom(to.UnixNano()+1), number(r, "query.num_traces"),
			func(t trace) bool {
				return t.durationNs() >= int64(shortest) && slices.ContainsFunc(spans, func(each span) bool {
					startNs := t.startNs() + each.offsetNs
					return each.service == r.FormValue("query.service_name") && from.UnixNano() <= startNs && startNs <= to.UnixNano()
				})
			}))
	})
	return routes
}

// The TraceQL that the stand-in knows: a service, a least duration, and the kinds of span that are requests.
var traceQL = regexp.MustCompile(`^\{ ?resource\.service\.name ?= ?"([^"]*)"(?: && duration ?> ?(\w+))?` +
	`( && \(kind = server \|\| kind = consumer\))? ?\}( \| count_over_time\(\))?$`)

func tempo() http.Handler {
	// parse answers for itself if the query is wrong.
	parse := func(w http.ResponseWriter, r *http.Request, longest time.Duration) (func(trace) bool, int64, int64) {
		parts := traceQL.FindStringSubmatch(r.FormValue("q"))
		fromNs, toNs := number(r, "start")*second, number(r, "end")*second
		if parts == nil || fromNs <= 0 || toNs <= fromNs || toNs-fromNs > int64(longest) || number(r, "limit") > 262144 {
			http.Error(w, "invalid TraceQL query, range or limit", 400)
			return nil, 0, 0
		}
		shortest, _ := time.ParseDuration(parts[2])
		isKnown := parts[1] == "shop" || parts[1] == "prices"
		return func(t trace) bool { return isKnown && t.durationNs() > int64(shortest) }, fromNs,
			min(toNs, time.Now().UnixNano()-30*second)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/api/echo", func(w http.ResponseWriter, r *http.Request) { w.Write([]byte("echo")) })
	routes.HandleFunc("/api/v2/search/tag/resource.service.name/values", func(w http.ResponseWriter, r *http.Request) {
		reply(w, 200, object{"tagValues": []object{{"type": "string", "value": "shop"}, {"type": "string", "value": "prices"}}})
	})
	routes.HandleFunc("/api/traces/{id}", func(w http.ResponseWriter, r *http.Request) {
		if t, known := traceOf(r.PathValue("id")); known {
			reply(w, 200, object{"batches": t.resourceSpans(true)})
		} else {
			w.WriteHeader(404)
		}
	})
	routes.HandleFunc("/api/v2/traces/{id}", func(w http.ResponseWriter, r *http.Request) {
		switch t, known := traceOf(r.PathValue("id")); {
		case quirk("old-tempo"):
			http.NotFound(w, r)
		case !known:
			reply(w, 200, object{"trace": object{}, "metrics": object{}})
		case quirk("partial-traces"):
			reply(w, 200, object{"trace": object{"resourceSpans": t.resourceSpans(true)[:2]}, "status": "PARTIAL"})
		default:
			reply(w, 200, object{"trace": object{"resourceSpans": t.resourceSpans(true)}})
		}
	})
	routes.HandleFunc("/api/search", func(w http.ResponseWriter, r *http.Request) {
		matches, fromNs, toNs := parse(w, r, 168*time.Hour)
		if matches == nil {
			return
		}
		found := []object{}
		for _, t := range firstMatches(firstFrom(fromNs-second), firstFrom(toNs+1), number(r, "limit"),
			func(t trace) bool { return matches(t) && t.startNs()+t.durationNs() >= fromNs }) {
			found = append(found, object{"traceID": strings.TrimLeft(hex.EncodeToString(t.id()), "0"),
				"startTimeUnixNano": strconv.FormatInt(t.startNs(), 10), "durationMs": t.durationNs() / 1e6})
		}
		reply(w, 200, object{"traces": found, "metrics": object{"completedJobs": 1, "totalJobs": 1}})
	})
	routes.HandleFunc("/api/metrics/query", func(w http.ResponseWriter, r *http.Request) {
		if quirk("old-tempo") {
			http.NotFound(w, r)
		} else if matches, fromNs, toNs := parse(w, r, 3*time.Hour); matches != nil {
			reply(w, 200, object{"series": []object{{"value": firstFrom(toNs) - firstFrom(fromNs)}}})
		}
	})
	return routes
}

// grafana has a data source for Tempo and one for Pyroscope. Its list is closed to a "viewer".
func grafana(backends map[string]http.Handler) http.Handler {
	sources := []object{{"uid": "logs", "name": "Loki", "type": "loki"}, {"uid": "tempo", "name": "Traces", "type": "tempo"},
		{"uid": "pyroscope", "name": "Profiles", "type": "grafana-pyroscope-datasource"}}
	if quirk("two-trace-sources") {
		sources = append(sources, object{"uid": "jaeger", "name": "Old traces", "type": "jaeger"})
	}
	routes := http.NewServeMux()
	byName := object{}
	for _, source := range sources {
		byName[source["name"].(string)] = source
		if backend := backends[source["uid"].(string)]; backend != nil {
			prefix := "/api/datasources/proxy/uid/" + source["uid"].(string)
			routes.Handle(prefix+"/", http.StripPrefix(prefix, backend))
		}
	}
	routes.HandleFunc("/api/datasources", func(w http.ResponseWriter, r *http.Request) {
		if quirk("viewer") {
			reply(w, 403, object{"message": "Permissions needed: datasources:read"})
		} else {
			reply(w, 200, sources)
		}
	})
	routes.HandleFunc("/api/org", func(w http.ResponseWriter, r *http.Request) { reply(w, 200, object{"id": 1}) })
	routes.HandleFunc("/api/frontend/settings", func(w http.ResponseWriter, r *http.Request) {
		reply(w, 200, object{"datasources": byName})
	})
	routes.HandleFunc("/goto/{trace}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://grafana.invalid/a/grafana-exploretraces-app/explore?var-ds=tempo&traceId="+r.PathValue("trace"), 302)
	})
	return routes
}
