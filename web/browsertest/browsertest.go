// Package browsertest drives Chromium for tests of the report. A test fails if its page writes an
// error to the console or asks anything of another host.
package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"tracker/runner/support/testkit"
)

// Page is a browser with one tab.
type Page struct {
	t   testing.TB
	ctx context.Context

	mutex    sync.Mutex
	hosts    map[string]bool // that the test itself opened
	problems []string
	lenient  bool
}

// patience is long, for a machine that is busy with other tests.
const patience = 30 * time.Second

// New starts a browser with a window of 1440 by 900 pixels.
func New(t testing.TB) *Page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Program(t, "chromium")),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.WSURLReadTimeout(patience))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	p := &Page{t: t, ctx: ctx, hosts: map[string]bool{"": true}}
	t.Cleanup(func() {
		p.mutex.Lock()
		for _, problem := range p.problems {
			t.Error(problem)
		}
		p.mutex.Unlock()
		chromedp.Cancel(ctx)
		stopBrowser()
		stopAllocator()
	})
	if err := chromedp.Listen(ctx, p.watchRequests); err != nil {
		t.Fatal(err)
	}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				p.complain(fmt.Sprintf("console: %s (%.200s:%d)", message.Text, message.URL, message.Line+1))
			}
		}
	}()
	p.Resize(1440, 900)
	return p
}

func (p *Page) watchRequests(event any) {
	sent, ok := event.(*network.EventRequestWillBeSent)
	if !ok || strings.HasPrefix(sent.Request.URL, "data:") {
		return
	}
	target, err := url.Parse(sent.Request.URL)
	p.mutex.Lock()
	known := err == nil && p.hosts[target.Host]
	p.mutex.Unlock()
	if !known {
		p.complain("request to another host: " + sent.Request.URL)
	}
}

func (p *Page) complain(problem string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.lenient {
		p.problems = append(p.problems, problem)
	}
}

// ExpectErrors lets the page fail from now on, for a test of how it does.
func (p *Page) ExpectErrors() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lenient = true
}

// Do runs steps that must succeed.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// Open loads an address and waits until its charts are drawn.
func (p *Page) Open(address string) {
	p.t.Helper()
	p.Start(address)
	p.Settle()
}

// Start loads an address without waiting for its charts.
func (p *Page) Start(address string) {
	p.t.Helper()
	target, err := url.Parse(address)
	if err != nil {
		p.t.Fatal(err)
	}
	p.mutex.Lock()
	p.hosts[target.Host] = true
	p.mutex.Unlock()
	p.Do(chromedp.Navigate(address))
}

// Settle waits until no page is on its way and every chart is drawn.
func (p *Page) Settle() {
	p.t.Helper()
	p.Await(`document.querySelector("main") && !document.body.ariaBusy && !document.querySelector(".plot:not([data-drawn])")`)
}

// Await waits for a JavaScript expression to be true.
func (p *Page) Await(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !Eval[bool](p, "!!("+condition+")"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s\non %s:\n%.1000s", condition, p.Address(), p.Text("body"))
		}
	}
}

// Eval returns the value of a JavaScript expression, or of the promise that it gives.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Address is the page's whole URL.
func (p *Page) Address() string { return Eval[string](p, "location.href") }

// Text joins the text of all that match a selector, a line each.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return Eval[string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText).join("\n")`, selector))
}

// Count is how many elements match a selector.
func (p *Page) Count(selector string) int {
	p.t.Helper()
	return Eval[int](p, fmt.Sprintf(`document.querySelectorAll(%q).length`, selector))
}

// Spot scrolls to the first match of a selector, and returns the point at the given shares of its width and height.
func (p *Page) Spot(selector string, across, down float64) (x, y float64) {
	p.t.Helper()
	point := Eval[[]float64](p, fmt.Sprintf(`{
		const target = document.querySelector(%q);
		target.scrollIntoView({block: "center"});
		const box = target.getBoundingClientRect();
		[box.left + %g * box.width, box.top + %g * box.height]
	}`, selector, across, down))
	return point[0], point[1]
}

// Click presses the mouse on the middle of an element and waits for what follows.
func (p *Page) Click(selector string) {
	p.t.Helper()
	p.ClickAt(selector, 0.5, 0.5)
}

// ClickAt presses the mouse on a Spot and waits for what follows.
func (p *Page) ClickAt(selector string, across, down float64) {
	p.t.Helper()
	p.Do(chromedp.MouseClickXY(p.Spot(selector, across, down)))
	p.Settle()
}

// Tap touches a Spot with a finger, and waits for what follows.
func (p *Page) Tap(selector string, across, down float64) {
	p.t.Helper()
	x, y := p.Spot(selector, across, down)
	Eval[float64](p, `new Promise(requestAnimationFrame)`)
	for _, event := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
		{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		if _, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, event); err != nil {
			p.t.Fatal(err)
		}
	}
	p.Settle()
}

// Hover moves the mouse to a Spot.
func (p *Page) Hover(selector string, across, down float64) {
	p.t.Helper()
	x, y := p.Spot(selector, across, down)
	// Scrolling hides the tooltip, a frame later.
	Eval[float64](p, `new Promise(requestAnimationFrame)`)
	p.Do(chromedp.MouseEvent("mouseMoved", x, y))
}

// Drag moves the pressed mouse along an element's diagonal, between two shares of it.
func (p *Page) Drag(selector string, from, to float64) {
	p.t.Helper()
	x0, y0 := p.Spot(selector, from, from)
	x1, y1 := p.Spot(selector, to, to)
	p.Do(chromedp.DragAndDropXY(x0, y0, x1, y1, 2))
	p.Settle()
}

// Choose sets the menu with the given name.
func (p *Page) Choose(name, value string) {
	p.t.Helper()
	if !Eval[bool](p, fmt.Sprintf(`{
		const menu = document.querySelector("select[name=" + CSS.escape(%q) + "]");
		menu.value = %q;
		menu.dispatchEvent(new Event("change", {bubbles: true}));
		menu.selectedOptions[0]?.disabled === false
	}`, name, value)) {
		p.t.Fatalf("the menu %s does not offer %s", name, value)
	}
	p.Settle()
}

// Press types keys into what has the focus.
func (p *Page) Press(keys string) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(keys))
	p.Settle()
}

// Back goes to the address before.
func (p *Page) Back() {
	p.t.Helper()
	from := p.Address()
	Eval[bool](p, "history.back(), true")
	p.Await(fmt.Sprintf("location.href !== %q", from))
	p.Settle()
}

// Reload loads the address again.
func (p *Page) Reload() {
	p.t.Helper()
	p.Do(chromedp.Reload())
	p.Settle()
}

// Colours counts the different opaque colours on the canvas of the first match of a selector.
func (p *Page) Colours(selector string) int {
	p.t.Helper()
	return Eval[int](p, fmt.Sprintf(`{
		const canvas = echarts.getInstanceByDom(document.querySelector(%q).querySelector(".canvas")).renderToCanvas();
		const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
		new Set(pixels.filter(pixel => pixel >>> 24 === 255)).size
	}`, selector))
}

// Resize sets the window's size.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, height))
}

// Darken makes the reader prefer dark pages.
func (p *Page) Darken() {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	if err != nil {
		p.t.Fatal(err)
	}
}
