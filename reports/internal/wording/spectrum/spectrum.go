// Package spectrum words the findings of svd, eig, pca and kpca.
package spectrum

import (
	"fmt"
	"math"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// spectrum describes the findings of svd, eig, pca and kpca.
type spectrum struct {
	*verify.Spectrum
	wording.Selection[verify.SpectrumRoute]
}

// Describe turns checked findings into a document.
func Describe(findings *verify.Spectrum) *doc.Document {
	s := spectrum{Spectrum: findings}
	s.Selection = wording.Select(findings, s.Routes, func(r verify.SpectrumRoute) (answer, verdict bool) {
		return len(r.Values) > 0 && s.Reference.Certified, r.Verdict != nil
	})
	return &doc.Document{
		Proof:          s.Reference.Proof,
		PartlyResolved: s.Reference.Unresolved > 0,
		Setup:          s.setup(),
		Verdict:        s.verdict(),
		Warnings:       s.warnings(),
		Summary:        s.summary(),
		Sample:         s.sample(),
		Figures:        s.figures(),
		Causes:         s.causes(),
		Remedies:       s.remedies(),
		Full:           s.full(),
		Proved:         s.proved(),
		OwnResult:      s.ownResult(),
		Tidy:           s.tidy(),
	}
}

// Check refuses findings that Describe cannot show.
func Check(s *verify.Spectrum) error {
	ref := s.Reference
	n := len(ref.Values)
	type counted struct {
		name      string
		got, most int
	}
	counts := []counted{
		{"reference.unresolved", ref.Unresolved, n},
		{"the length of reference.signs", len(ref.Signs), n},
		{"the length of reference.sigmas", len(ref.Sigmas), n},
		{"the length of reference.explained_variance", len(ref.ExplainedVariance), n},
		{"the length of reference.explained_variance_ratio", len(ref.ExplainedRatio), n},
	}
	if ref.Rank != nil {
		counts = append(counts, counted{"reference.rank", *ref.Rank, n})
	}
	if r := s.Rounding; r != nil {
		counts = append(counts, counted{"rounding.trusted_values", r.TrustedValues, len(r.Exact)})
	}
	for i, r := range s.Routes {
		at := fmt.Sprintf("routes[%d].", i)
		counts = append(counts,
			counted{at + "trusted_values", r.TrustedValues, len(r.Values)},
			counted{at + "trusted_components", r.TrustedComponents, r.TrustedValues})
		outside := func(place int) bool { return place < 1 || place > n }
		fits := len(r.Indices) == len(r.Values) && slices.IsSorted(r.Indices) && !slices.ContainsFunc(r.Indices, outside)
		if r.Indices != nil && (!fits || len(r.Indices) == 0) {
			return fmt.Errorf("%sindices must rise from 1 to %d, with one for each value", at, n)
		}
		if ref.Certified {
			counts = append(counts, counted{"the length of " + at + "values", len(r.Values), n})
		}
	}
	for i, r := range s.Remedies {
		counts = append(counts,
			counted{fmt.Sprintf("remedies[%d].trusted_components", i), r.TrustedComponents, r.Components})
	}
	for _, c := range counts {
		if c.got < 0 || c.got > c.most {
			return fmt.Errorf("%s is %d, but must be from 0 to %d", c.name, c.got, c.most)
		}
	}
	if ref.Certified && (n == 0 || slices.Contains(ref.Values, verify.Enclosure{})) {
		return fmt.Errorf("the reference is certified, but reference.values is not complete")
	}
	return nil
}

// place is the index of the true value that a route's value j is compared with. It is −1 for j = −1.
func place(r verify.SpectrumRoute, j int) int {
	if r.Indices == nil || j < 0 {
		return j
	}
	return r.Indices[j] - 1
}

// componentAt returns what a route has for true value i.
func componentAt(r verify.SpectrumRoute, i int) (c verify.ComponentError, found bool) {
	j, found := i, i < len(r.Values)
	if r.Indices != nil {
		j, found = slices.BinarySearch(r.Indices, i+1)
	}
	if !found {
		return c, false
	}
	return r.Values[j], true
}

func places(r verify.SpectrumRoute) []int {
	list := make([]int, len(r.Values))
	for j := range list {
		list[j] = place(r, j)
	}
	return list
}

func (s spectrum) truth(i int) verify.Enclosure {
	return lists.At(s.Reference.Values, i, verify.Enclosure{})
}

func (s spectrum) symmetric() bool { return s.Audit == "eig" || s.Audit == "kpca" }

// symbol is the letter for a value.
func (s spectrum) symbol() string {
	if s.symmetric() {
		return "λ"
	}
	return "σ"
}

func (s spectrum) setup() []string {
	var setup []string
	if k := s.Kernel; k != nil {
		setup = append(setup, wording.KernelText(*k))
		if !s.Centered {
			setup = append(setup, "not centred")
		}
	}
	switch {
	case s.Audit == "pca" && !s.Centered:
		setup = append(setup, "not centred")
	case s.Audit == "svd" && s.Centered:
		setup = append(setup, "centred")
	}
	switch {
	case s.Standardized && s.Ddof == 1:
		setup = append(setup, "standardised over n − 1")
	case s.Standardized:
		setup = append(setup, "standardised")
	}
	if s.Unscaled != nil {
		setup = append(setup, words.Count(len(s.Unscaled), "column")+" unscaled")
	}
	return setup
}

func (s spectrum) ownResult() doc.Snippet {
	if slices.ContainsFunc(s.Routes, func(r verify.SpectrumRoute) bool { return r.Name == wording.ResultRoute }) {
		return doc.Snippet{}
	}
	source := map[string][2]string{
		"svd":  {"U, S, Vh = np.linalg.svd(X)", "U=U, S=S, Vh=Vh"},
		"eig":  {"w, V = np.linalg.eigh(A)", "eigenvalues=w, eigenvectors=V"},
		"pca":  {"m = PCA().fit(X)", "S=m.singular_values_, Vh=m.components_"},
		"kpca": {"m = KernelPCA(...).fit(X)", "eigenvalues=m.eigenvalues_, eigenvectors=m.eigenvectors_"},
	}[s.Audit]
	if s.Pencil {
		source[0] = "w, V = scipy.linalg.eigh(A, B)"
	}
	if s.Standardized {
		source[0] = "m = PCA().fit(scale(X))"
	}
	return doc.Snippet{
		Intro: "To audit your own " + source[0] + ", add --result mine.npz from:",
		Code:  `np.savez("mine.npz", ` + source[1] + ")",
	}
}

// vectorSin is the largest angle of a component's vectors to the true ones.
func vectorSin(c verify.ComponentError) verify.Number {
	worst := number.Undefined
	for _, sin := range []verify.Number{c.LeftSin, c.RightSin, c.Sin} {
		if sin.Defined() && !(sin <= worst) {
			worst = sin
		}
	}
	return worst
}

func hasVectors(r verify.SpectrumRoute) bool {
	return slices.ContainsFunc(r.Values, func(c verify.ComponentError) bool { return vectorSin(c).Defined() })
}

// firstWrongValue is the index of the first value more than 10% off, or −1.
func firstWrongValue(r verify.SpectrumRoute) int {
	return slices.IndexFunc(r.Values, func(c verify.ComponentError) bool {
		// An error too large for a float64 is undefined, and has no correct digits.
		return c.RelError > 0.1 && c.RelError.Defined() || !c.RelError.Defined() && c.Digits < 1
	})
}

// firstWrongVector is the index of the first vector with a cosine below 0.9, or −1.
func firstWrongVector(r verify.SpectrumRoute) int {
	limit := verify.Number(math.Sqrt(1 - 0.9*0.9))
	return slices.IndexFunc(r.Values, func(c verify.ComponentError) bool { return vectorSin(c) > limit })
}

func lostSome(r verify.SpectrumRoute) bool { return r.TrustedComponents < len(r.Values) }
