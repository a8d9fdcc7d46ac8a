package reports

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/verify"
)

// unescapedLaTeX matches a byte beyond ASCII, or a sign that no table leaves bare.
var unescapedLaTeX = regexp.MustCompile(`[^\n -~]|[^\\][_#]|[^\\\n]%|[<>|~]`)

func checkLaTeX(t *testing.T, text string) {
	t.Helper()
	text = strings.NewReplacer(`\|`, "", `\~`, "").Replace(text)
	if bare := unescapedLaTeX.FindString(text); bare != "" {
		t.Errorf("LaTeX holds %q unescaped", bare)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("no pdflatex on PATH")
	}
	source := "\\documentclass{article}\\usepackage{booktabs,longtable}\\begin{document}\n"
	eachSaved(t, func(t *testing.T, findings verify.Findings) {
		source += report(t, findings, LaTeX, Options{All: true}) + "\\clearpage\n"
		source += report(t, withAwkwardNames(t, findings), LaTeX, Options{}) + "\\clearpage\n"
	})
	source += report(t, madeUp(90), LaTeX, Options{All: true}) + "\\end{document}\n"
	compile := exec.Command("pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
	compile.Dir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(compile.Dir, "paper.tex"), []byte(source), 0o666))
	if log, err := compile.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, log[max(0, len(log)-1000):])
	}
}

func TestLaTeXHasTheTables(t *testing.T) {
	s := madeUp(12)
	text := report(t, s, LaTeX, Options{})
	for _, want := range []string{`\usepackage{booktabs}`, `gram & 4 & 4 & \#5 & \#5 & $1.4{\times}10^{9}$ & 12 \\`} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	s.Reference = verify.SpectrumReference{}
	if text := report(t, s, LaTeX, Options{}); !strings.Contains(text, `\textbf{The reference could not be proved`) {
		t.Errorf("the printed page does not say that nothing is proved:\n%s", text)
	}
}
