package study

import "github.com/truedigits/truedigits/verify"

// Findings is what a study measured, and what that says about the paper's claims.
type Findings struct {
	verify.Header
	Settings Settings `json:"settings"`
	// Reference is certified if that of every cell is. It has their fewest digits
	// and their most bits.
	Reference verify.Proof `json:"reference"`
	// Cells counts the independent computations.
	Cells  int     `json:"cells"`
	Tables []Table `json:"tables"`
	// Operator (spectrum) has the kernel operator's eigenvalues, by degree.
	Operator []Harmonic `json:"operator,omitempty"`
	Claims   []Claim    `json:"claims"`
}

// Table has some quantities as functions of one variable, in one or more cases.
type Table struct {
	Name string `json:"name"`
	// Over names the variable.
	Over       string   `json:"over"`
	Quantities []string `json:"quantities"`
	Rows       []Row    `json:"rows"`
}

// Row has a Spread for each of its table's quantities.
type Row struct {
	Case
	// X is the value of the table's variable.
	X      verify.Time `json:"x"`
	Values []Spread    `json:"values"`
}

// Case tells the curves of a table apart. What does not vary is left empty.
type Case struct {
	// Kind is a kind of features, a kernel or a variant of an example.
	Kind string `json:"kind,omitempty"`
	// D is the dimension of the points, and M the number of features.
	D int `json:"d,omitempty"`
	M int `json:"m,omitempty"`
}

// Spread sums up a quantity over the seeds that define it.
type Spread struct {
	Median verify.Number `json:"median"`
	Min    verify.Number `json:"min"`
	Max    verify.Number `json:"max"`
	Seeds  int           `json:"seeds"`
}

// Harmonic is the eigenvalue of a kernel operator on the spherical harmonics of one degree.
type Harmonic struct {
	Degree int `json:"degree"`
	// Multiplicity is the number of such harmonics, rounded to float64.
	Multiplicity verify.Number    `json:"multiplicity"`
	Eigenvalue   verify.Enclosure `json:"eigenvalue"`
}

// Claim sets a statement of a paper against what was measured.
type Claim struct {
	// Name identifies the claim within its study, and Source is its place in the paper.
	Name      string `json:"name"`
	Source    string `json:"source"`
	Statement string `json:"statement"`
	// Criterion says how the Evidence decides the Standing.
	Criterion string     `json:"criterion"`
	Evidence  []Evidence `json:"evidence"`
	Standing  Standing   `json:"standing"`
}

// Evidence is one measurement that bears on a claim.
type Evidence struct {
	Name string `json:"name"`
	Spread
}

// Standing says whether a claim holds on the seeds that were drawn.
type Standing string

// The standings of a claim.
const (
	Holds Standing = "holds"
	Fails Standing = "fails"
	// Vacuous means that the claim is not violated, but says nothing at this size.
	Vacuous Standing = "vacuous"
	// Untested means that the study's settings, or its unproved cells, leave it open.
	Untested Standing = "untested"
)
