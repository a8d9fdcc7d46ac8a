package reports

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/render"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// checkFormats holds any findings to what every report promises.
func checkFormats(t *testing.T, findings verify.Findings) {
	t.Helper()
	saved := report(t, findings, JSON, Options{})
	if err := validate(t, saved); err != nil {
		t.Errorf("the JSON does not follow the published schema: %v", err)
	}
	again := read(t, saved)
	checkPrintable(t, JSON, saved)
	for format, check := range map[Format]func(*testing.T, string){
		Text: checkWidth, CSV: checkCSV, Markdown: checkMarkdown, HTML: checkNoInjection, JUnit: checkXML,
		LaTeX: checkLaTeX,
	} {
		for _, options := range []Options{{}, {All: true}} {
			if options.All && format != Text {
				continue
			}
			text := report(t, findings, format, options)
			if report(t, again, format, options) != text {
				t.Errorf("%s differs once the findings are saved and read", format)
			}
			checkPrintable(t, format, text)
			check(t, text)
		}
	}
	figures, err := Figures(findings, SVG)
	must(t, err)
	for i, f := range figures {
		checkXML(t, string(f.Data))
		checkNoInjection(t, string(f.Data))
		taken := slices.ContainsFunc(figures[:i], func(g Figure) bool { return g.Name == f.Name })
		if taken || f.Caption == "" || !safeName.MatchString(f.Name) {
			t.Errorf("figure %q with caption %q: want a caption, and a safe name of its own", f.Name, f.Caption)
		}
	}
}

var (
	safeName = regexp.MustCompile(`^[a-z0-9-]+\.svg$`)
	slip     = regexp.MustCompile(`%!|NaN|[-+]Inf|<nil>`)
	formula  = regexp.MustCompile(`(^|;)[\s"]*[-+=@]`)
	verbatim = regexp.MustCompile("(?m)^```.*\n.*\n```+$|\\\\.")
	ansi     = regexp.MustCompile("\x1b\\[[0-9]+m")
)

func checkPrintable(t *testing.T, format Format, text string) {
	t.Helper()
	if !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && words.Unprintable(r) }) {
		t.Errorf("%s holds a control code or invalid UTF-8", format)
	}
}

func checkWidth(t *testing.T, text string) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if render.Width(line) > 80 || slip.MatchString(line) {
			t.Errorf("line of %d columns, or with a slip of formatting: %s", render.Width(line), line)
		}
	}
}

func checkCSV(t *testing.T, text string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	for _, field := range slices.Concat(rows...) {
		if _, number := number.ParseDecimal(field); !number && formula.MatchString(field) {
			t.Fatalf("a spreadsheet would run the cell %q", field)
		}
	}
}

func checkMarkdown(t *testing.T, text string) {
	t.Helper()
	text = verbatim.ReplaceAllString(text, "")
	for _, markup := range []string{"<img", "</svg", "[c]", "*b*", "`a`", "@A1"} {
		if strings.Contains(text, markup) {
			t.Errorf("Markdown holds %s unescaped", markup)
		}
	}
	bars := 0
	for line := range strings.SplitSeq(text, "\n") {
		n := strings.Count(line, "|")
		if n > 0 && bars > 0 && n != bars {
			t.Fatalf("a row has %d bars in a table of %d: %s", n, bars, line)
		}
		bars = n
	}
}

func checkNoInjection(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, "<img") || strings.Contains(text, "</text></svg>") {
		t.Error("a name became markup")
	}
}

func checkXML(t *testing.T, text string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		if _, err := decoder.Token(); err != nil {
			if err != io.EOF {
				t.Error(err)
			}
			return
		}
	}
}

func TestSavedReports(t *testing.T) {
	eachSaved(t, func(t *testing.T, findings verify.Findings) {
		checkFormats(t, findings)
		text := report(t, findings, Text, Options{})
		if lines := strings.Count(text, "\n"); lines > 40 {
			t.Errorf("the text has %d lines, more than a screen:\n%s", lines, text)
		}
		if rows := strings.Count(report(t, findings, CSV, Options{}), "\n"); rows < 2 {
			t.Errorf("the CSV has %d rows", rows)
		}
	})
}

func TestEveryAuditHasASavedReport(t *testing.T) {
	missing := maps.Clone(audits)
	for _, text := range savedReports(t) {
		delete(missing, read(t, text).Head().Audit)
	}
	for name := range missing {
		t.Errorf("testdata has no saved report of %s", name)
	}
}

// The words for the faults that users report most, on real audits.
func TestSavedReportsNameCauseAndRemedy(t *testing.T) {
	saved := savedReports(t)
	for name, phrases := range map[string][]string{
		"svd":          {"gram loses digits in forming the Gram matrix. Remedy: use the svd route", "Storing it in float64"},
		"pca":          {"gram-onepass loses digits in forming the Gram matrix. Remedy: use the svd route", "89.8%"},
		"kpca":         {"forming the kernel matrix. Remedy: use the gram-differences route", "made indefinite by rounding in gram."},
		"kpca-sigmoid": {"really indefinite, not by rounding: 3 proved negative"},
		"kpca-flat":    {"too sensitive to rounding: gram is not at fault. Remedy: use the proved reference", "rank is 15 of 16"},
	} {
		text := prose(t, read(t, saved[name]))
		for _, phrase := range phrases {
			if !strings.Contains(text, phrase) {
				t.Errorf("%s does not say %q in\n%s", name, phrase, text)
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	eachSaved(t, func(t *testing.T, findings verify.Findings) { checkFormats(t, withAwkwardNames(t, findings)) })
}

func TestColorChangesOnlyColor(t *testing.T) {
	plain, colored := report(t, madeUp(30), Text, Options{}), report(t, madeUp(30), Text, Options{Color: true})
	if colored == plain || ansi.ReplaceAllString(colored, "") != plain {
		t.Errorf("with colour:\n%s\nwithout:\n%s", colored, plain)
	}
}

func TestJUnitCountsGates(t *testing.T) {
	s := madeUp(3)
	s.Input.Name = "run.2/data.csv"
	for _, verdict := range []verify.Verdict{verify.Pass, verify.Fail, verify.Fail, verify.Undecided} {
		gate := verify.Gate{Name: "min-digits", Limit: 6, Route: "svd", Verdict: verdict, Detail: "σ2 < 3 digits"}
		s.Gates = append(s.Gates, gate)
	}
	for certified, errors := range map[bool]int{true: 1, false: 2} {
		s.Reference.Certified = certified
		text := report(t, s, JUnit, Options{})
		for _, want := range []string{
			fmt.Sprintf(`tests="5" failures="2" errors="%d" time="0">`, errors),
			`<testcase classname="truedigits svd run_2/data_csv" name="--min-digits 6 on svd" time="0">`,
			`<failure message="σ2 &lt; 3 digits">`,
		} {
			if !strings.Contains(text, want) {
				t.Errorf("certified %v: no %s in\n%s", certified, want, text)
			}
		}
		if failures := strings.Count(text, "<failure "); failures != 2 {
			t.Errorf("certified %v: %d cases fail, want 2", certified, failures)
		}
	}
}

func TestLongMarkdownFitsAComment(t *testing.T) {
	s := madeUp(400)
	short, all := report(t, s, Markdown, Options{}), report(t, s, Markdown, Options{All: true})
	if len(short) > 65536 || !strings.Contains(short, "`--all` includes it") || !strings.Contains(all, "\n| 399 |") {
		t.Errorf("%d bytes, and %d with All", len(short), len(all))
	}
}

func TestFormatOf(t *testing.T) {
	for path, want := range map[string]Format{
		"a.txt": Text, "a.b/c.JSON": JSON, "a.csv": CSV, "a.md": Markdown, "a.html": HTML, "a.xml": JUnit,
		"a.tex": LaTeX, "a.pdf": "", "json": "",
	} {
		if got, err := FormatOf(path); got != want || (err == nil) != (want != "") {
			t.Errorf("FormatOf(%q) = %q, %v; want %q", path, got, err, want)
		}
	}
}

func TestWriteRefusesWithoutWriting(t *testing.T) {
	var out strings.Builder
	broken := madeUp(3)
	broken.Routes[0].TrustedValues = 9
	for _, err := range []error{
		Write(&out, madeUp(3), "yaml", Options{}),
		Write(&out, broken, Text, Options{}),
		Write(&out, &verify.Header{Audit: "svd"}, HTML, Options{}),
	} {
		if err == nil || out.Len() > 0 {
			t.Errorf("error %v after %d bytes", err, out.Len())
		}
	}
}

// large has the most that an audit of a 2000×2000 matrix shows by default.
func large() *verify.Spectrum {
	s := madeUp(2000)
	s.Routes = append(s.Routes, s.Routes[0])
	s.Routes[2].Name = wording.ResultRoute
	s.Rounding = &verify.Rounding{
		Exact:     s.Reference.Values,
		Stored:    s.Reference.Values,
		RelErrors: make([]verify.Number, 2000),
	}
	return s
}

func TestLargeReportIsSmall(t *testing.T) {
	if size := len(report(t, large(), HTML, Options{})); size > 3e6 {
		t.Errorf("the HTML has %d bytes", size)
	}
}

// BenchmarkRenderSaved reads the JSON of a 2000×2000 audit and writes a report.
func BenchmarkRenderSaved(b *testing.B) {
	saved := report(b, large(), JSON, Options{})
	for _, format := range []Format{HTML, Text, CSV, JSON} {
		b.Run(string(format), func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = len(report(b, read(b, saved), format, Options{}))
			}
			b.ReportMetric(float64(size)/1e6, "MB")
		})
	}
}

func TestShellReadsTheWrappedCommand(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("no sh on PATH")
	}
	s := madeUp(1)
	words := []string{"my data.csv", "", "$HOME", strings.Repeat("it's ", 50), strings.Repeat("x", 170), `a\`}
	s.Run.Command = append([]string{"printf", "%s,"}, words...)
	_, command, _ := strings.Cut(report(t, s, Text, Options{All: true}), "\nprintf")
	command, _, _ = strings.Cut(command, "\n\n")
	got, err := exec.Command(shell, "-c", "printf"+command).Output()
	if want := strings.Join(words, ",") + ","; err != nil || string(got) != want {
		t.Errorf("the shell read %q (%v) from\nprintf%s", got, err, command)
	}
}

func TestFiguresWithoutTitles(t *testing.T) {
	for _, noTitle := range []bool{false, true} {
		figures, err := FiguresWith(madeUp(3), SVG, FigureOptions{NoTitle: noTitle})
		must(t, err)
		if titled := strings.Contains(string(figures[0].Data), "True and computed values"); titled == noTitle {
			t.Errorf("with NoTitle %v, the figure has its title: %v", noTitle, titled)
		}
	}
}
