package verify

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/truedigits/truedigits/precision"
)

// Schema is the version of the JSON form of the findings. Fields may be added
// within a version; none is removed or changes its meaning.
const Schema = 1

// Findings is what any audit returns: plain data that marshals to the JSON
// report and holds all that another format shows.
type Findings interface {
	// Head returns the part that all audits share.
	Head() *Header
}

// Header is the part of the findings that all audits share.
type Header struct {
	Schema int    `json:"schema"`
	Audit  string `json:"audit"`
	Input  Input  `json:"input"`
	// Precision is the number format that the routes worked in.
	Precision Precision `json:"precision"`
	// TrustDigits is how many correct digits make a result trusted.
	TrustDigits Number   `json:"trust_digits"`
	Warnings    []string `json:"warnings,omitempty"`
	Gates       []Gate   `json:"gates,omitempty"`
	Run         Run      `json:"run"`

	// kept is nil in findings that were read back from JSON.
	kept *kept
}

// Head returns h.
func (h *Header) Head() *Header { return h }

// Input describes the data. An audit fills in the shape, the column names and
// Exact; whoever read the data fills in the rest.
type Input struct {
	Name    string   `json:"name,omitempty"`
	Rows    int      `json:"rows"`
	Cols    int      `json:"cols"`
	Columns []string `json:"columns,omitempty"`
	// Exact says that the problem is the exact entries, not their float64 values.
	Exact bool `json:"exact"`
	// Read echoes how the file was read: separator, header, columns left out.
	Read   string `json:"read,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
}

// Run says how to repeat an audit. The command fills it in.
type Run struct {
	Command  []string `json:"command,omitempty"`
	Version  string   `json:"version,omitempty"`
	Platform string   `json:"platform,omitempty"`
}

// Proof is the part of a reference that all audits share.
type Proof struct {
	// Certified says that every enclosure is proved to contain the truth and is
	// narrow enough to use. If it is false, Reason says why.
	Certified bool   `json:"certified"`
	Reason    string `json:"reason,omitempty"`
	// Digits is the relative accuracy that was asked for or, if Quick, that the
	// enclosures have.
	Digits int `json:"digits"`
	// Quick says that only as much was proved as it took to measure the result.
	Quick bool `json:"quick,omitempty"`
	// Bits is the working precision that the proof took.
	Bits int `json:"bits"`
}

// Verdict is the outcome of a gate. Only Pass claims success.
type Verdict string

// The outcomes of a gate.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	// Undecided means that the enclosures allow both; more digits may settle it.
	Undecided Verdict = "undecided"
)

// Gate is one check of a route against a limit.
type Gate struct {
	// Name is "min-digits", "max-backward-error", "top", "strict" or "baseline". The
	// last two have no Limit.
	Name    string  `json:"name"`
	Limit   Number  `json:"limit"`
	Route   string  `json:"route"`
	Verdict Verdict `json:"verdict"`
	// Detail names the first offender, or the closest call of a gate that passed.
	Detail string `json:"detail"`
}

// Enclosure is the decimal interval Mid ± Rad, proved to contain a true value.
// A value proved to be zero has both zero.
type Enclosure struct {
	Mid string `json:"mid"`
	Rad string `json:"rad"`
}

// Number is a measured quantity. One that is undefined or not finite is null
// in JSON, and reads back as NaN.
type Number float64

// undefined is the Number that JSON shows as null.
var undefined = Number(math.NaN())

// numberOf is the midpoint of x; undefined if x is not finite or is too large.
func numberOf(x precision.Ball) Number {
	if !x.IsFinite() {
		return undefined
	}
	return Number(x.Float64())
}

// Defined reports whether x is finite.
func (x Number) Defined() bool { return !math.IsNaN(float64(x)) && !math.IsInf(float64(x), 0) }

// MarshalJSON writes x so that it reads back unchanged, or null.
func (x Number) MarshalJSON() ([]byte, error) {
	if !x.Defined() {
		return []byte("null"), nil
	}
	// The notation is that of encoding/json, which takes twice as long to get there.
	const longest = 32
	text := make([]byte, 0, longest)
	if size := math.Abs(float64(x)); size == 0 || size >= 1e-6 && size < 1e21 {
		return strconv.AppendFloat(text, float64(x), 'f', -1, 64), nil
	}
	text = strconv.AppendFloat(text, float64(x), 'e', -1, 64)
	if n := len(text); string(text[n-3:n-1]) == "-0" { // e-07
		text = append(text[:n-2], text[n-1])
	}
	return text, nil
}

// UnmarshalJSON reads a number, or null as NaN.
func (x *Number) UnmarshalJSON(text []byte) error {
	*x = Number(math.NaN())
	return json.Unmarshal(text, (*float64)(x))
}
