package main

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/profiles/v1development"
	"google.golang.org/protobuf/proto"
)

// Pyroscope's default limits on what it is sent.
const (
	mostSeries  = 5000
	mostLabels  = 30
	mostSamples = 16000
	burstBytes  = 2 << 20
)

var metricName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.]*$`)

func seriesKey(series labels) string { return fmt.Sprint(series) }

func addLabel(series labels, name string, value *common.AnyValue) {
	if number, isInteger := value.GetValue().(*common.AnyValue_IntValue); isInteger {
		series[name] = strconv.FormatInt(number.IntValue, 10)
	} else if value.GetStringValue() != "" {
		series[name] = value.GetStringValue()
	}
}

type receivedSample struct {
	stack string
	span  uint64
	value int64
}

func stackOf(tables *otlp.ProfilesDictionary, sample *otlp.Sample) string {
	var names []string
	for _, location := range tables.StackTable[sample.StackIndex].LocationIndices {
		for _, line := range tables.LocationTable[location].Lines {
			names = append(names, strings.ReplaceAll(tables.StringTable[tables.FunctionTable[line.FunctionIndex].NameStrindex], ";", ","))
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ";")
}

// convert gives a profile for each series that the samples' attributes make.
func convert(tables *otlp.ProfilesDictionary, shared labels, sent *otlp.Profile) (converted []profile, err error) {
	text := tables.StringTable
	id := []string{"", text[sent.SampleType.GetTypeStrindex()], text[sent.SampleType.GetUnitStrindex()], "", ""}
	if sent.Period != 0 {
		id[0], id[3], id[4] = text[sent.PeriodType.GetTypeStrindex()], text[sent.PeriodType.GetTypeStrindex()], text[sent.PeriodType.GetUnitStrindex()]
	}
	typeID, scale := strings.Join(id, ":"), int64(1)
	if typeID == "cpu:samples:count:cpu:nanoseconds" {
		typeID, scale = cpuType, sent.Period
	}
	stamp := time.Unix(0, int64(sent.TimeUnixNano))
	if sent.TimeUnixNano == 0 {
		stamp = time.Now()
	}
	switch {
	case !metricName.MatchString(id[0]):
		return nil, errors.New("invalid metric name")
	case strings.Contains(id[1], "-"):
		return nil, errors.New("sample type contains -")
	case len(sent.Samples) > mostSamples:
		return nil, errors.New("the profile exceeds the samples count limit")
	case time.Since(stamp) > time.Hour || time.Until(stamp) > 10*time.Minute:
		return nil, errors.New("profile is outside of ingestion window")
	}
	bySeries := map[string]*[]receivedSample{}
	for _, sample := range sent.Samples {
		series := maps.Clone(shared)
		series["__profile_type__"] = typeID
		for _, index := range sample.AttributeIndices {
			addLabel(series, text[tables.AttributeTable[index].KeyStrindex], tables.AttributeTable[index].Value)
		}
		if len(series) > mostLabels || len(sample.Values) != 1 {
			return nil, errors.New("too many labels, or values in a sample")
		}
		samples := bySeries[seriesKey(series)]
		if samples == nil {
			samples = new([]receivedSample)
			bySeries[seriesKey(series)] = samples
			converted = append(converted, profile{series, stamp.UnixNano(), func(wanted map[uint64]bool, visit func(string, int64)) {
				for _, each := range *samples {
					if each.value > 0 && (wanted == nil || wanted[each.span]) {
						visit(each.stack, each.value)
					}
				}
			}})
		}
		span := binary.BigEndian.Uint64(tables.LinkTable[sample.LinkIndex].SpanId)
		*samples = append(*samples, receivedSample{stackOf(tables, sample), span, sample.Values[0] * scale})
	}
	return converted, nil
}

func (p *pyroscope) keep(converted []profile) error {
	p.Lock()
	defer p.Unlock()
	series := map[string]bool{}
	for _, each := range slices.Concat(p.received, converted) {
		series[seriesKey(each.labels)] = true
	}
	if len(series) > mostSeries {
		return errors.New("maximum active series limit exceeded")
	}
	p.received = append(p.received, converted...)
	return nil
}

// export judges each profile alone, so a request that fails may be stored in part.
func (p *pyroscope) export(w http.ResponseWriter, r *http.Request) {
	var body io.Reader = r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		body, _ = gzip.NewReader(body)
	}
	bytes, _ := io.ReadAll(body)
	var request otlp.ProfilesData
	if err := proto.Unmarshal(bytes, &request); err != nil {
		http.Error(w, err.Error(), 400)
		return
	}
	for _, resource := range request.ResourceProfiles {
		shared := labels{"service.name": "unknown_service"}
		for _, attribute := range resource.Resource.GetAttributes() {
			addLabel(shared, attribute.Key, attribute.Value)
		}
		shared["service_name"] = shared["service.name"]
		for _, scope := range resource.ScopeProfiles {
			for _, sent := range scope.Profiles {
				if proto.Size(sent) > burstBytes {
					http.Error(w, "push rate limit exceeded", 429)
					return
				}
				converted, err := convert(request.Dictionary, shared, sent)
				if err == nil {
					err = p.keep(converted)
				}
				if err != nil {
					http.Error(w, err.Error(), 400)
					return
				}
			}
		}
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
}
