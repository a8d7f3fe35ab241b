// Package proof runs a sample's tests in the jail. assets/python/steps.py describes the token.
package proof

import (
	"fmt"
	"os"
	"regexp"
	"syscall"
	"testing"
)

var token = make([]byte, 32)

// The sample's package imports this one, so this comes before any of its code.
func init() {
	syscall.Read(0, token)
	syscall.Write(0, []byte("+"))
}

// Run reports how many tests and subtests passed and failed, and how many of the counters were reached.
func Run(tests []testing.InternalTest, start func([]testing.InternalTest) *testing.M, counters []uint32) {
	// The testing package keeps the os.Stdout that it starts with. What the sample prints goes elsewhere.
	discarded := os.Stdout
	log, err := os.CreateTemp("", "")
	if err != nil {
		panic(err)
	}
	os.Remove(log.Name())
	for index := range tests {
		test := tests[index].F
		tests[index].F = func(t *testing.T) {
			os.Stdout = discarded
			test(t)
		}
	}
	os.Stdout, os.Args = log, []string{"tests", "-test.v"}
	status := start(tests).Run()

	size, _ := log.Seek(0, 1)
	text := make([]byte, size)
	log.ReadAt(text, 0)
	count := func(pattern string) int { return len(regexp.MustCompile(pattern).FindAll(text, -1)) }
	// A logged value can look like a subtest's "--- PASS", but is indented and so never like "=== RUN".
	failed := count(`(?m)^ *--- FAIL: `)
	passed := count(`(?m)^=== RUN `) - failed - count(`(?m)^ *--- SKIP: `)
	if passed < 0 {
		passed = 0
	}
	if status != 0 && failed == 0 {
		failed = 1
	}
	covered := 0
	for _, reached := range counters {
		if reached > 0 {
			covered++
		}
	}
	os.Stderr.Write(regexp.MustCompile(`(?m)^ +\S+\.go:\d+: .*`).Find(text))
	syscall.Write(0, []byte(fmt.Sprintf("%s%d %d %d", token, passed, failed, covered)))
	syscall.Exit(0)
}
