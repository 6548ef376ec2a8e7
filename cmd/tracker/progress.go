package main

import (
	"fmt"
	"io"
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

// progressSteps is fine enough that a job of days still moves each second, which its estimate needs.
const progressSteps = 1e9

func newProgress(label string) *progress {
	p := &progress{label: label, lastLine: time.Now()}
	if onTerminal() {
		p.bar = newBar(os.Stderr, label)
	}
	return p
}

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

func newBar(out io.Writer, label string) *progressbar.ProgressBar {
	return progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
}

// explainWait prints a note on a terminal, unless done is called within a second.
func explainWait(note string) (done func() bool) {
	return time.AfterFunc(time.Second, func() {
		if onTerminal() {
			fmt.Fprintln(os.Stderr, note)
		}
	}).Stop
}

// show takes the share done, from 0 to 1.
func (p *progress) show(share float64) {
	if p.bar != nil {
		_ = p.bar.Set(int(share * progressSteps))
		// Set draws only at a new whole percent, which may be many minutes away.
		p.bar.Describe(p.label)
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
