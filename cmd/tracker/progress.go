package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress shows how far a job is on standard error: a bar on a terminal, plain lines elsewhere.
type progress struct {
	label    string
	bar      *progressbar.ProgressBar
	lastLine time.Time
}

const progressSteps = 1000

func newProgress(label string) *progress {
	p := &progress{label: label, lastLine: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions(progressSteps,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(label),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	return p
}

// show takes the share done, from 0 to 1.
func (p *progress) show(share float64) {
	if p.bar != nil {
		_ = p.bar.Set(int(share * progressSteps))
	} else if time.Since(p.lastLine) > 5*time.Second {
		p.lastLine = time.Now()
		fmt.Fprintf(os.Stderr, "%s: %.0f%%\n", p.label, 100*share)
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
