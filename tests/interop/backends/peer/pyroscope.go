package main

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"connectrpc.com/connect"
	pprof "github.com/grafana/pyroscope/api/gen/proto/go/google/v1"
	querier "github.com/grafana/pyroscope/api/gen/proto/go/querier/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/querier/v1/querierv1connect"
	types "github.com/grafana/pyroscope/api/gen/proto/go/types/v1"
)

const cpuType = "process_cpu:cpu:nanoseconds:cpu:nanoseconds"

type labels = map[string]string

// sums holds a value for each stack, whose frames are joined by semicolons, root first.
type sums = map[string]int64

// profile has one time, and samples that have none. With spans, visit gets only theirs.
type profile struct {
	labels  labels
	timeNs  int64
	samples func(spans map[uint64]bool, visit func(stack string, value int64))
}

type pyroscope struct {
	querierv1connect.UnimplementedQuerierServiceHandler
	sync.Mutex
	received []profile
}

// madeUp is what a service uploads for ten seconds. It is stamped with their start, a round time.
func madeUp(service string, timeNs int64) profile {
	first, end := firstFrom(timeNs), firstFrom(timeNs+uploadNs)
	series := labels{"__profile_type__": cpuType, "service_name": service, "service.version": first.version(service)}
	return profile{series, timeNs, func(wanted map[uint64]bool, visit func(string, int64)) {
		ofSpan := func(id uint64) {
			t, index := trace((id-1)/uint64(len(spans))), int((id-1)%uint64(len(spans)))
			if first <= t && t < end && spans[index].service == service {
				t.samples(index, func(stack string, count int64) { visit(stack, count*periodNs) })
			}
		}
		for id := range wanted {
			ofSpan(id)
		}
		if wanted == nil {
			visit("collectGarbage", 5*periodNs)
			for id := first.spanID(0); id < end.spanID(0); id++ {
				ofSpan(id)
			}
		}
	}}
}

var matcher = regexp.MustCompile(`^(\w+|"[^"]+")(=~|!=|=)("(?:[^"\\]|\\.)*")(?:,|$)`)

func parseSelector(text string) (func(labels) bool, error) {
	var matchers [][]string
	for rest := strings.TrimSuffix(strings.TrimPrefix(text, "{"), "}"); rest != ""; {
		parts := matcher.FindStringSubmatch(rest)
		if parts == nil {
			return nil, connect.NewError(connect.CodeInvalidArgument, errors.New("cannot parse "+text))
		}
		value, _ := strconv.Unquote(parts[3])
		matchers = append(matchers, []string{strings.Trim(parts[1], `"`), parts[2], value})
		rest = rest[len(parts[0]):]
	}
	return func(series labels) bool {
		return !slices.ContainsFunc(matchers, func(m []string) bool {
			if m[1] == "=~" {
				found, _ := regexp.MatchString("^(?:"+m[2]+")$", series[m[0]])
				return !found
			}
			return (series[m[0]] == m[2]) != (m[1] == "=")
		})
	}, nil
}

// matching gives the profiles stamped from startMs to endMs, both included.
func (p *pyroscope) matching(selector string, startMs, endMs int64) (found []profile, err error) {
	holds, err := parseSelector(selector)
	if err != nil {
		return nil, err
	}
	if startMs == 0 || endMs < startMs || endMs-startMs > (24*time.Hour).Milliseconds() {
		return nil, connect.NewError(connect.CodeInvalidArgument, errors.New("the query time range exceeds the limit (24h)"))
	}
	fromNs, toNs := max(startMs*1e6, time.Now().Add(-7*24*time.Hour).UnixNano()), endMs*1e6
	p.Lock()
	all := slices.Clone(p.received)
	p.Unlock()
	for timeNs := max(*start*second, fromNs/uploadNs*uploadNs); timeNs <= toNs && timeNs < (*start+*seconds)*second; timeNs += uploadNs {
		all = append(all, madeUp("shop", timeNs), madeUp("prices", timeNs))
	}
	return slices.DeleteFunc(all, func(each profile) bool {
		return each.timeNs < fromNs || each.timeNs > toNs || !holds(each.labels)
	}), nil
}

type mergeRequest interface {
	GetProfileTypeID() string
	GetLabelSelector() string
	GetStart() int64
	GetEnd() int64
	GetMaxNodes() int64
}

func (p *pyroscope) merge(request mergeRequest, spanIDs []string) (sums, error) {
	var wanted map[uint64]bool
	for _, text := range spanIDs {
		id, err := strconv.ParseUint(text, 16, 64)
		if err != nil || len(text) != 16 {
			return nil, connect.NewError(connect.CodeInvalidArgument, errors.New("invalid span id"))
		}
		if wanted == nil {
			wanted = map[uint64]bool{}
		}
		wanted[id] = true
	}
	if request.GetMaxNodes() < 0 || request.GetMaxNodes() > 1<<20 {
		return nil, connect.NewError(connect.CodeInvalidArgument, errors.New("max flamegraph nodes limit"))
	}
	profiles, err := p.matching(request.GetLabelSelector(), request.GetStart(), request.GetEnd())
	merged := sums{}
	for _, each := range profiles {
		if each.labels["__profile_type__"] == request.GetProfileTypeID() {
			each.samples(wanted, func(stack string, value int64) {
				if quirk("cuts-stacks") {
					stack = strings.Replace(stack, "matchCoupon", "other", 1)
				}
				merged[stack] += value
			})
		}
	}
	return merged, err
}

// asPprof numbers its tables, and places its code, in another way each time.
func asPprof(merged sums, typeID string) *pprof.Profile {
	result := &pprof.Profile{StringTable: []string{""}, Period: second}
	add := func(text string) int64 {
		result.StringTable = append(result.StringTable, text)
		return int64(len(result.StringTable) - 1)
	}
	parts := strings.Split(typeID, ":")
	result.SampleType = []*pprof.ValueType{{Type: add(parts[1]), Unit: add(parts[2])}}
	result.PeriodType = &pprof.ValueType{Type: add(parts[3]), Unit: add(parts[4])}
	ids := map[string]uint64{}
	for stack, value := range merged {
		sample := &pprof.Sample{Value: []int64{value}}
		for _, name := range slices.Backward(strings.Split(stack, ";")) {
			if ids[name] == 0 {
				id := uint64(len(ids) + 1)
				ids[name] = id
				function := &pprof.Function{Id: id, Name: add(name)}
				if name != "other" {
					function.Filename = add("app/code.go")
				}
				result.Function = append(result.Function, function)
				result.Location = append(result.Location, &pprof.Location{Id: id, Address: id << 4,
					Line: []*pprof.Line{{FunctionId: id, Line: int64(len(name))}}})
			}
			sample.LocationId = append(sample.LocationId, ids[name])
		}
		result.Sample = append(result.Sample, sample)
	}
	return result
}

// asFlameGraph puts a node's own value to the left of its children, which leaves gaps.
func asFlameGraph(merged sums) *querier.FlameGraph {
	graph := &querier.FlameGraph{}
	var ends []int64
	var place func(name string, below sums, depth int, left int64) int64
	place = func(name string, below sums, depth int, left int64) (total int64) {
		children := map[string]sums{}
		for stack, value := range below {
			total += value
			if child, rest, _ := strings.Cut(stack, ";"); stack != "" {
				if children[child] == nil {
					children[child] = sums{}
				}
				children[child][rest] += value
			}
		}
		if depth == len(ends) {
			ends, graph.Levels = append(ends, 0), append(graph.Levels, &querier.Level{})
		}
		graph.Levels[depth].Values = append(graph.Levels[depth].Values, left-ends[depth], total, below[""], int64(len(graph.Names)))
		graph.Names, ends[depth] = append(graph.Names, name), left+total
		left += below[""]
		for _, child := range slices.Sorted(maps.Keys(children)) {
			left += place(child, children[child], depth+1, left)
		}
		return total
	}
	graph.Total = place("total", merged, 0, 0)
	return graph
}

func (p *pyroscope) Series(_ context.Context, r *connect.Request[querier.SeriesRequest]) (*connect.Response[querier.SeriesResponse], error) {
	profiles, err := p.matching(strings.Join(r.Msg.Matchers, ""), r.Msg.Start, r.Msg.End)
	showsDots := strings.Contains(r.Header().Get("Accept"), "allow-utf8-labelnames=true")
	distinct := map[string]*types.Labels{}
	for _, each := range profiles {
		set := &types.Labels{}
		for _, name := range r.Msg.LabelNames {
			if value := each.labels[name]; value != "" && (showsDots || !strings.Contains(name, ".")) {
				set.Labels = append(set.Labels, &types.LabelPair{Name: name, Value: value})
			}
		}
		distinct[set.String()] = set
	}
	return connect.NewResponse(&querier.SeriesResponse{LabelsSet: slices.Collect(maps.Values(distinct))}), err
}

// A point sums the step that ends at its time, and one step before the start is read too.
func (p *pyroscope) SelectSeries(_ context.Context, r *connect.Request[querier.SelectSeriesRequest]) (*connect.Response[querier.SelectSeriesResponse], error) {
	stepMs := int64(r.Msg.Step * 1000)
	profiles, err := p.matching(r.Msg.LabelSelector, r.Msg.Start-stepMs, r.Msg.End)
	points := map[int64]*types.Point{}
	for _, each := range profiles {
		endMs := r.Msg.Start + max(each.timeNs/1e6-r.Msg.Start+stepMs-1, 0)/stepMs*stepMs
		if each.labels["__profile_type__"] == r.Msg.ProfileTypeID {
			if points[endMs] == nil {
				points[endMs] = &types.Point{Timestamp: endMs}
			}
			each.samples(nil, func(_ string, value int64) { points[endMs].Value += float64(value) })
		}
	}
	return connect.NewResponse(&querier.SelectSeriesResponse{Series: []*types.Series{{Points: slices.Collect(maps.Values(points))}}}), err
}

func (p *pyroscope) SelectMergeProfile(_ context.Context, r *connect.Request[querier.SelectMergeProfileRequest]) (*connect.Response[pprof.Profile], error) {
	merged, err := p.merge(r.Msg, nil)
	return connect.NewResponse(asPprof(merged, r.Msg.ProfileTypeID)), err
}

// Before 2.2, the spans and the format pprof are unknown to this call.
func (p *pyroscope) SelectMergeStacktraces(_ context.Context, r *connect.Request[querier.SelectMergeStacktracesRequest]) (*connect.Response[querier.SelectMergeStacktracesResponse], error) {
	if quirk("old-pyroscope") {
		r.Msg.SpanSelector, r.Msg.Format = nil, querier.ProfileFormat_PROFILE_FORMAT_UNSPECIFIED
	}
	merged, err := p.merge(r.Msg, r.Msg.SpanSelector)
	if r.Msg.Format == querier.ProfileFormat_PROFILE_FORMAT_PPROF {
		return connect.NewResponse(&querier.SelectMergeStacktracesResponse{
			Pprof: &querier.PprofProfile{Profile: asPprof(merged, r.Msg.ProfileTypeID)}}), err
	}
	return connect.NewResponse(&querier.SelectMergeStacktracesResponse{Flamegraph: asFlameGraph(merged)}), err
}

func (p *pyroscope) SelectMergeSpanProfile(_ context.Context, r *connect.Request[querier.SelectMergeSpanProfileRequest]) (*connect.Response[querier.SelectMergeSpanProfileResponse], error) {
	if quirk("ignores-spans") {
		r.Msg.SpanSelector = nil
	}
	merged, err := p.merge(r.Msg, r.Msg.SpanSelector)
	return connect.NewResponse(&querier.SelectMergeSpanProfileResponse{Flamegraph: asFlameGraph(merged)}), err
}

// truth gives a test the right total: of a service from one second up to another, or of one trace.
func (p *pyroscope) truth(w http.ResponseWriter, r *http.Request) {
	var total int64
	if t, known := traceOf(r.FormValue("trace")); known {
		for index := range spans {
			t.samples(index, func(_ string, count int64) { total += count * periodNs })
		}
	}
	profiles, _ := p.matching(`{service_name="`+r.FormValue("service")+`"}`, number(r, "from")*1000, number(r, "to")*1000)
	series := map[string]bool{}
	for _, each := range profiles {
		series[seriesKey(each.labels)] = true
		if each.timeNs < number(r, "to")*second && each.labels["__profile_type__"] == cpuType {
			each.samples(nil, func(_ string, value int64) { total += value })
		}
	}
	reply(w, 200, object{"total": total, "series": len(series)})
}

func (p *pyroscope) handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle(querierv1connect.NewQuerierServiceHandler(p))
	routes.HandleFunc("POST /v1development/profiles", p.export)
	routes.HandleFunc("GET /api/v1/status/buildinfo", func(w http.ResponseWriter, r *http.Request) {
		reply(w, 200, object{"status": "success", "data": object{"version": "2.2.1"}})
	})
	return routes
}
