package render

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/truedigits/truedigits/reports/internal/words"
)

// spellings reads pairs of a character and its LaTeX.
func spellings(pairs string) map[rune]string {
	table := map[rune]string{}
	fields := strings.Fields(pairs)
	for i := 0; i < len(fields); i += 2 {
		table[[]rune(fields[i])[0]] = fields[i+1]
	}
	return table
}

// These need no package, and work in every font encoding.
var (
	textSpellings = spellings(`\ \textbackslash{} { \{ } \} $ \$ & \& # \# % \% _ \_ ^ \textasciicircum{}
		~ \textasciitilde{} < \textless{} > \textgreater{} | \textbar{} " \texttt{"} – \textendash{} — \textemdash{}
		… \dots{} § \S{} ß \ss{} æ \ae{} Æ \AE{} œ \oe{} Œ \OE{} ø \o{} Ø \O{} ł \l{} Ł \L{} ’ ' ½ 1/2 ¼ 1/4 ¾ 3/4
		` + "` \\`{}")
	mathSpellings = spellings(`α \alpha β \beta γ \gamma δ \delta ε \varepsilon ζ \zeta η \eta θ \theta ι \iota
		κ \kappa λ \lambda μ \mu µ \mu ν \nu ξ \xi ο o π \pi ρ \rho σ \sigma ς \varsigma τ \tau υ \upsilon φ \varphi
		χ \chi ψ \psi ω \omega Γ \Gamma Δ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma Φ \Phi Ψ \Psi Ω \Omega
		± \pm × \times · \cdot − - √ \surd ∞ \infty ≈ \approx ≠ \neq ≤ \leq ≥ \geq ‖ \| ′ ' ° ^\circ ∘ \circ
		→ \rightarrow ← \leftarrow ⌊ \lfloor ⌋ \rfloor`)
	// accents are the combining marks.
	accents = map[rune]string{
		'\u0300': "\\`", '\u0301': `\'`, '\u0302': `\^`, '\u0303': `\~`, '\u0304': `\=`, '\u0306': `\u`,
		'\u0307': `\.`, '\u0308': `\"`, '\u030a': `\r`, '\u030b': `\H`, '\u030c': `\v`, '\u0327': `\c`,
	}
)

const (
	superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱʲⁿᵀᵗᴴ"
	subscripts   = "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₗₙ"
)

var (
	// scientific matches a number such as -1.5e-08 that is a word of its own, and not part of a name.
	scientific = regexp.MustCompile(`(^|[\s(\[=≈])(-?\d+(?:\.\d+)?)e(?:\+|(-))?0*(\d+)($|[\s,;)\]%]|\.\s|\.$)`)
	negative   = regexp.MustCompile(`^-[\d.]+$`)
)

// escapeLaTeX turns text into ASCII that prints as it, with powers of ten set as such.
func escapeLaTeX(text string) string {
	text = words.Printable(text)
	if negative.MatchString(text) {
		return "$" + text + "$"
	}
	var out strings.Builder
	for {
		at := scientific.FindStringSubmatchIndex(text)
		if at == nil {
			return out.String() + escapeCharacters(text)
		}
		start, end := at[4], at[9] // of the mantissa and of the exponent
		out.WriteString(escapeCharacters(text[:start]))
		out.Write(scientific.ExpandString(nil, `$$${2}{\times}10^{${3}${4}}$$`, text, at))
		text = text[end:]
	}
}

func escapeCharacters(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range norm.NFC.String(text) {
		if r == previous && strings.ContainsRune("-',", r) { // TeX would join the two into a dash or a quote
			out.WriteString("{}")
		}
		out.WriteString(spell(r))
		previous = r
	}
	return out.String()
}

// spell returns the LaTeX of one character, or its code if plain LaTeX lacks it.
func spell(r rune) string {
	if spelled, ok := textSpellings[r]; ok {
		return spelled
	}
	if r < unicode.MaxASCII {
		return string(r)
	}
	if spelled, ok := mathSpellings[r]; ok {
		return "$" + spelled + "$"
	}
	plain := []rune(norm.NFKD.String(string(r)))
	switch {
	case strings.ContainsRune(superscripts, r):
		return `\textsuperscript{` + spell(plain[0]) + "}"
	case strings.ContainsRune(subscripts, r):
		return `\textsubscript{` + spell(plain[0]) + "}"
	case unicode.IsSpace(r):
		return " "
	case len(plain) == 2 && plain[0] < unicode.MaxASCII && accents[plain[1]] != "":
		return accents[plain[1]] + "{" + spell(plain[0]) + "}"
	}
	return fmt.Sprintf("(U+%04X)", r)
}
