package verify

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// Comparison holds the findings of any audit whose answer is some named arrays.
type Comparison struct {
	Header
	// Setup lists, in words, the settings that define the problem: "covariance".
	Setup []string `json:"setup,omitempty"`
	// Kernel is set if the problem has one.
	Kernel    *KernelInfo         `json:"kernel,omitempty"`
	Reference ComparisonReference `json:"reference"`
	Routes    []ComparisonRoute   `json:"routes"`
	// Remedies are changes that were run because digits were lost, and won some back.
	Remedies []Advice `json:"remedies,omitempty"`
}

// ArrayResult is the answer to such an audit, computed elsewhere.
type ArrayResult struct {
	// Arrays has some or all of the audit's, under the names that [Audits] lists. A
	// vector is one column or one row, and a scalar is 1×1.
	Arrays map[string]mat.Matrix
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin
}

// ComparisonReference is the proved answer.
type ComparisonReference struct {
	Proof
	Arrays []TrueArray `json:"arrays"`
	Facts  []Fact      `json:"facts,omitempty"`
}

// TrueArray is one array of the proved answer.
type TrueArray struct {
	Name string `json:"name"`
	// Shape has no, one or two lengths.
	Shape []int `json:"shape"`
	// Entries lists them all, row by row, if there are at most 1000. Otherwise it has
	// the first ones and each route's worst; [Header.Factors] has them all.
	Entries []TrueEntry `json:"entries"`
}

// TrueEntry encloses one entry. Row and Col count from 0.
type TrueEntry struct {
	Row int `json:"row"`
	Col int `json:"col"`
	Enclosure
	// Imag is the imaginary part, in a complex array.
	Imag *Enclosure `json:"imag,omitempty"`
}

// Fact is a number that explains an answer, such as a condition number.
type Fact struct {
	// Name is a key for programs, and Text says the fact in a sentence.
	Name  string `json:"name"`
	Value Number `json:"value"`
	Text  string `json:"text"`
	// Proved says that the fact is proved. Otherwise it is an estimate.
	Proved bool `json:"proved"`
}

// ComparisonRoute is how one route fared. The caller's own result is the route "result".
type ComparisonRoute struct {
	Name string `json:"name"`
	// Algorithm says in words what was run.
	Algorithm string    `json:"algorithm"`
	Precision Precision `json:"precision"`
	// Verdict is set for a result.
	Verdict *Judgement `json:"verdict,omitempty"`
	// Error says why the route gave no answer. It then has no Arrays.
	Error string `json:"error,omitempty"`
	// Digits is the least that any entry is proved to have.
	Digits Number `json:"digits"`
	// BackwardError estimates the audit's measure of stability, in units of ε, and
	// StableLimit is what a sound algorithm stays below.
	BackwardError Number `json:"backward_error"`
	StableLimit   Number `json:"stable_limit"`
	// Cause is the known way in which a route that is not stable here loses digits.
	Cause  Loss          `json:"cause"`
	Arrays []ArrayErrors `json:"arrays,omitempty"`
	Facts  []Fact        `json:"facts,omitempty"`
	// NotChecked lists the arrays that a result left out.
	NotChecked []string `json:"not_checked,omitempty"`
}

// ArrayErrors compares one array of a route with the truth. An entry that is truly
// zero is judged against the largest.
type ArrayErrors struct {
	Name string `json:"name"`
	// Digits is the least that any entry is proved to have, and Worst is the index of
	// that entry in Entries. MedianDigits is what half of the entries have.
	Digits       Number `json:"digits"`
	Worst        int    `json:"worst"`
	MedianDigits Number `json:"median_digits"`
	// Trusted counts the entries that are proved to have TrustDigits correct digits.
	Trusted int `json:"trusted"`
	// NormwiseError estimates the relative error in the Frobenius norm.
	NormwiseError Number `json:"normwise_error"`
	// Entries go with those of the true array.
	Entries []EntryError `json:"entries"`
	// Grid cuts the array into at most 48×48 blocks, and has the least digits of each,
	// rounded down to a tenth.
	Grid [][]Number `json:"grid"`
}

// EntryError compares one entry of a route with the truth.
type EntryError struct {
	Value Number `json:"value"`
	// Imag is the imaginary part, in a complex array.
	Imag     *Number `json:"imag,omitempty"`
	AbsError Number  `json:"abs_error"`
	// RelError is null where the truth is, or may be, zero.
	RelError Number `json:"rel_error"`
	Digits   Number `json:"digits"`
}

// With returns the findings with one more result, judged on the same proof. It leaves
// c as it is, so one proof can judge any number of results.
func (c *Comparison) With(ctx context.Context, result ArrayResult) (*Comparison, error) {
	return with(ctx, c, result)
}

func (c *Comparison) routeSummaries() (list []routeSummary) {
	for _, r := range c.Routes {
		summary := routeSummary{name: r.Name, precision: r.Precision, verdict: r.Verdict}
		for _, a := range r.Arrays {
			summary.digits = append(summary.digits, a.Digits, a.MedianDigits)
		}
		list = append(list, summary)
	}
	return list
}
