package reports

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/truedigits/truedigits/verify"
)

var screenshots = flag.String("screenshots", "", "save pictures and a print of each page in this `folder`")

// browser is a tab of headless Chromium, and what it has complained of or fetched.
type browser struct {
	ctx    context.Context
	mutex  sync.Mutex
	events []string
}

func newBrowser(t *testing.T) *browser {
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		t.Skip("the HTML is not checked in a browser: install chromium, or name it in CHROMIUM")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := &browser{ctx: ctx}
	must(t, chromedp.Listen(ctx, b.record))
	return b
}

func (b *browser) record(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasSuffix(e.Request.URL, "/report.html") && !strings.HasPrefix(e.Request.URL, "data:") {
			b.events = append(b.events, "request for "+e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.events = append(b.events, "console: "+e.Entry.Text)
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
		b.events = append(b.events, "console: a script ran")
	}
}

// inspect lists what is wrong with the page as it is laid out.
const inspect = `((wanted) => {
	const faults = [], figures = document.querySelectorAll("figure");
	if (figures.length != wanted) faults.push(figures.length + " figures, not " + wanted);
	if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is wider than the window");
	if (document.querySelector("script, img, iframe, a")) faults.push("a name became markup");
	const brightness = (color) => color.match(/\d+/g).slice(0, 3).reduce((sum, x) => sum + x / 3, 0);
	const paper = brightness(getComputedStyle(document.body).backgroundColor);
	if (paper < 128 != matchMedia("(prefers-color-scheme: dark)").matches) faults.push("the paper ignores dark mode");
	for (const figure of figures) {
		const svg = figure.querySelector("svg"), box = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")];
		const fault = (what) => faults.push(figure.querySelector("h3").textContent + ": " + what);
		const marks = [...svg.querySelectorAll("path")].filter((p) => p.getBoundingClientRect().width > 0);
		if (box.width < 300 || box.height < 200 || marks.length < 4 || texts.length < 2) fault("not drawn");
		if (!figure.querySelector("figcaption")) fault("no caption");
		for (const text of texts) {
			const at = text.getBoundingClientRect();
			if (Math.abs(brightness(getComputedStyle(text).fill) - paper) < 100) fault("faint text " + text.textContent);
			if (at.left < box.left - 1 || at.top < box.top - 1 || at.bottom > box.bottom + 1) fault("cut text " + text.textContent);
		}
	}
	return faults;
})(%d)`

// faults opens the HTML, wide and light, then narrow and dark.
func (b *browser) faults(t *testing.T, html string, figures int) []string {
	file := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(file, []byte(html), 0o666))
	address := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(file))}
	must(t, chromedp.Do(b.ctx, chromedp.Navigate(address.String())))
	var faults []string
	for _, view := range []struct {
		width  int64
		scheme string
	}{{1200, "light"}, {360, "dark"}} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		})
		must(t, err)
		must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(view.width, 800)))
		found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](fmt.Sprintf(inspect, figures)))
		must(t, err)
		faults = append(faults, found...)
		b.save(t, view.scheme+".png", chromedp.FullScreenshot(100))
	}
	b.save(t, "print.pdf", chromedp.PrintToPDF())
	b.mutex.Lock()
	defer b.mutex.Unlock()
	faults, b.events = append(faults, b.events...), nil
	return faults
}

func (b *browser) save(t *testing.T, suffix string, capture chromedp.Action[[]byte]) {
	if *screenshots != "" {
		data, err := chromedp.Run(b.ctx, capture)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(*screenshots, path.Base(t.Name())+"-"+suffix), data, 0o666))
	}
}

func TestHTMLInBrowser(t *testing.T) {
	b := newBrowser(t)
	check := func(t *testing.T, findings verify.Findings) {
		d, err := documentOf(findings)
		must(t, err)
		if len(d.Figures) == 0 && d.Proof.Certified {
			t.Error("the report has no figure")
		}
		for _, fault := range b.faults(t, report(t, findings, HTML, Options{}), len(d.Figures)) {
			t.Error(fault)
		}
	}
	eachSaved(t, check)
	t.Run("awkward-names", func(t *testing.T) { check(t, withAwkwardNames(t, madeUp(5))) })
	t.Run("spoiled-page", func(t *testing.T) {
		faults := strings.Join(b.faults(t, `<!doctype html><body style="background:#fff"><img src="missing.png">`, 1),
			"\n")
		for _, want := range []string{"0 figures", "request for", "console:", "became markup", "ignores dark mode"} {
			if !strings.Contains(faults, want) {
				t.Errorf("%q went unnoticed; found only:\n%s", want, faults)
			}
		}
	})
}
