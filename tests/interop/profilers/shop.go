// Prints its goroutines, panics, or prints a legacy profile with one address in it.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"time"
)

var addresses [1]uintptr

//go:noinline
func record() { runtime.Callers(2, addresses[:]) }

func inner() {
	record()
}

//go:noinline
func outer() {
	inner()
}

func wait(never chan int) { <-never }

func main() {
	if os.Args[1] == "address" {
		outer()
		maps, _ := os.ReadFile("/proc/self/maps")
		fmt.Printf("heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ %#x\n\n", addresses[0])
		fmt.Printf("MAPPED_LIBRARIES:\n%s", strings.TrimSpace(string(maps)))
		return
	}
	for i := 0; i < 5; i++ {
		go wait(make(chan int))
	}
	for strings.Count(stacks(), "[chan receive]") < 5 {
		time.Sleep(time.Millisecond)
	}
	if os.Args[1] == "panic" {
		panic("out of stock")
	}
	fmt.Print(stacks())
}

func stacks() string {
	var text strings.Builder
	pprof.Lookup("goroutine").WriteTo(&text, 2)
	return text.String()
}
