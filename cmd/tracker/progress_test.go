package main

import (
	"strings"
	"testing"
)

func TestTheBarShowsBeforeItsFirstPercent(t *testing.T) {
	var screen strings.Builder
	p := &progress{label: "Running", bar: newBar(&screen, "Running")}
	p.show(1e-5)
	if !strings.Contains(screen.String(), "Running   0%") {
		t.Errorf("the screen shows %q", screen.String())
	}
}
