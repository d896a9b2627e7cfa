package main

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

// The traffic is computed from a trace's number when it is asked for, so its size costs no memory.
// Half way through, version 2 of the shop is deployed, in which the span "render" has one more function.

const (
	second   = int64(1e9)
	periodNs = int64(1e7)
	uploadNs = 10 * second
)

type span struct {
	service, name string
	parent, kind  int
	offsetNs      int64
}

var spans = []span{
	{"shop", "GET /cart", -1, 2, 0},
	{"shop", "render", 0, 1, 1e6},
	{"shop", "call prices", 0, 3, 2e6},
	{"prices", "GET /price", 2, 2, 3e6},
}

type trace int64

func traceCount() trace { return trace(*seconds * *rate) }

// firstFrom gives the first trace that starts at this time or later.
func firstFrom(timeNs int64) trace {
	sinceNs := min(max(timeNs-*start*second, 0), *seconds*second)
	return trace((sinceNs**rate + second - 1) / second)
}

func (t trace) startNs() int64 { return *start*second + int64(t)*second / *rate }
func (t trace) isSlow() bool   { return t%10 == 3 }

func (t trace) durationNs() int64 {
	if t.isSlow() {
		return 900e6
	}
	return 200e6 + int64(t%7)*1e6
}

func (t trace) version(service string) string {
	if service == "shop" && t >= traceCount()/2 {
		return "2"
	}
	return "1"
}

// The id starts with zeros, which Tempo's search leaves out.
func (t trace) id() []byte {
	return binary.BigEndian.AppendUint64([]byte{0, 0xa, 0, 0, 0, 0, 0, 0}, uint64(t))
}

func traceOf(id string) (trace, bool) {
	bytes, err := hex.DecodeString(id)
	if err != nil || len(bytes) != 16 {
		return 0, false
	}
	t := trace(binary.BigEndian.Uint64(bytes[8:]))
	return t, t >= 0 && t < traceCount() && string(t.id()) == string(bytes)
}

func (t trace) spanID(index int) uint64 { return uint64(t)*uint64(len(spans)) + uint64(index) + 1 }

// samples calls visit with each stack of the span, root first, and its number of samples.
func (t trace) samples(index int, visit func(stack string, count int64)) {
	switch index {
	case 0:
		visit("main;serve;parse", *weight*(1+int64(t%3)))
	case 1:
		visit("main;serve;render", *weight*(2+int64(t%2)))
		if t.version("shop") == "2" {
			visit("main;serve;render;matchCoupon", *weight*(3+int64(t%4)))
		}
	case 3:
		if t%2 == 0 {
			visit("main;lookUp", *weight)
		}
	}
}

func text(key, value string) object { return object{"key": key, "value": object{"stringValue": value}} }

// resourceSpans is the trace in OTLP's JSON, whose ids Tempo writes in base64.
func (t trace) resourceSpans(inBase64 bool) (all []object) {
	encode := hex.EncodeToString
	if inBase64 {
		encode = base64.StdEncoding.EncodeToString
	}
	spanID := func(index int) string { return encode(binary.BigEndian.AppendUint64(nil, t.spanID(index))) }
	for index, each := range spans {
		written := object{"traceId": encode(t.id()), "spanId": spanID(index), "name": each.name, "kind": each.kind,
			"startTimeUnixNano": strconv.FormatInt(t.startNs()+each.offsetNs, 10),
			"endTimeUnixNano":   strconv.FormatInt(t.startNs()+t.durationNs()-each.offsetNs, 10),
			"attributes":        []object{text("cart.large", strconv.FormatBool(t.isSlow()))}}
		if each.parent >= 0 {
			written["parentSpanId"] = spanID(each.parent)
		}
		resource := []object{text("service.name", each.service), text("service.version", t.version(each.service))}
		all = append(all, object{"resource": object{"attributes": resource},
			"scopeSpans": []object{{"spans": []object{written}}}})
	}
	return all
}

// firstMatches gives up to limit of the traces that match, and the slow ones first: no fair sample.
func firstMatches(from, to trace, limit int64, matches func(trace) bool) (found []trace) {
	for _, slow := range []bool{true, false} {
		for t := to - 1; t >= from && int64(len(found)) < limit; t-- {
			if t.isSlow() == slow && matches(t) {
				found = append(found, t)
			}
		}
	}
	return found
}
