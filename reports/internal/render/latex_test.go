package render

import "testing"

func TestEscapeLaTeX(t *testing.T) {
	for text, want := range map[string]string{
		`a_b & 5% #1 {$}`: `a\_b \& 5\% \#1 \{\$\}`,
		`\input{x}^^5c`:   `\textbackslash{}input\{x\}\textasciicircum{}\textasciicircum{}5c`,
		"--top\n":         `-{}-top\textbackslash{}n`,
		"-1.5":            `$-1.5$`,
		"-1.50e-08":       `$-1.50{\times}10^{-8}$`,
		"[2.0e+00, 7e10]": `[$2.0{\times}10^{0}$, $7{\times}10^{10}$]`,
		"run1e5 1e5.csv":  `run1e5 1e5.csv`,
		"ε·σ₁ < XᵀX":      `$\varepsilon$$\cdot$$\sigma$\textsubscript{1} \textless{} X\textsuperscript{T}X`,
		"Größe e\u0301 漢": `Gr\"{o}\ss{}e \'{e} (U+6F22)`,
	} {
		if got := escapeLaTeX(text); got != want {
			t.Errorf("%q became %s, want %s", text, got, want)
		}
	}
}
