// Handles made-up orders under Go's CPU profiler.
//
//	orders OUT ORDERS SECONDS STAGE FACTOR
//
// It stops after ORDERS orders or SECONDS seconds. STAGE does FACTOR times its usual work.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime/pprof"
	"sort"
	"strconv"
	"time"
)

type item struct {
	Code  string
	Price float64
}

var (
	changed  string
	factor   float64
	owed     float64
	codeForm = regexp.MustCompile(`^[a-z]+-\d+$`)
	sink     float64
)

// rounds carries fractions over, so that any factor holds on average.
func rounds(stage string, usual int) int {
	if stage != changed {
		return usual
	}
	owed += float64(usual) * factor
	whole := math.Floor(owed)
	owed -= whole
	return int(whole)
}

func parse(body []byte, items *[]item) {
	for range rounds("parse", 2) {
		if err := json.Unmarshal(body, items); err != nil {
			panic(err)
		}
	}
}

func validate(items []item) {
	for range rounds("validate", 8) {
		for _, each := range items {
			if codeForm.MatchString(each.Code) {
				sink++
			}
		}
	}
}

func price(items []item) {
	for range rounds("price", 30) {
		for _, each := range items {
			sink += math.Pow(each.Price, 0.97)
		}
	}
}

func rank(items []item) {
	for range rounds("rank", 8) {
		sorted := append([]item(nil), items...)
		sort.Slice(sorted, func(a, b int) bool { return sorted[a].Price < sorted[b].Price })
		sink += sorted[0].Price
	}
}

func sign(body []byte) {
	for range rounds("sign", 20) {
		sink += float64(sha256.Sum256(body)[0])
	}
}

func render(items []item) {
	for range rounds("render", 3) {
		for _, each := range items {
			sink += float64(len(fmt.Sprintf("%s: %.2f", each.Code, each.Price)))
		}
	}
}

func handle(body []byte, items []item) {
	parse(body, &items)
	validate(items)
	price(items)
	rank(items)
	sign(body)
	render(items)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	orders := must(strconv.Atoi(os.Args[2]))
	limit := must(time.ParseDuration(os.Args[3] + "s"))
	changed, factor = os.Args[4], must(strconv.ParseFloat(os.Args[5], 64))
	var items []item
	for at := range 100 {
		items = append(items, item{fmt.Sprintf("item-%d", at), float64(at*7919%1000) / 7})
	}
	body := must(json.Marshal(items))

	must(0, pprof.StartCPUProfile(must(os.Create(os.Args[1]))))
	done := 0
	for start := time.Now(); done < orders && time.Since(start) < limit; done++ {
		handle(body, items)
	}
	pprof.StopCPUProfile()
	fmt.Println(done)
}
