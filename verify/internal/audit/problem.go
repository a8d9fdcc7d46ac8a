package audit

// What an audit supplies.

import (
	"context"
	"iter"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Problem is one computation on one input.
type Problem[A, M any] struct {
	// Subject names an answer in a verdict, in the singular: "PCA", "fit".
	Subject string
	// Input is the format that the input was stored in; "" means float64.
	Input  machine.Format
	Routes []Route[A]
	// Entries lists all the numbers of an answer. They show whether it was computed
	// in a lower precision than it is stored in.
	Entries func(A) [][]float64
	// Prove proves the reference to Job.Working digits or, if Job.Quick, as far as it
	// takes to measure Job.Results. Its progress runs from 0 to 1. An error that
	// wraps linalg.ErrNotProved still gives an [Outcome].
	Prove func(context.Context, *Job[A]) (Reference[A, M], error)
}

// Route computes an answer in machine precision.
type Route[A any] struct {
	Name string
	// Algorithm says in words what is run.
	Algorithm func(machine.Format) string
	// OnRequest keeps it from the usual routes.
	OnRequest bool
	// AfterProof says that it needs the reference, so it cannot start beside the proof.
	AfterProof bool
	// Loss, if it has a Cause, is the known way in which the route loses digits. A
	// result whose errors are like the route's is said to look like it.
	Loss Loss
	Run  func(context.Context, machine.Format) (A, error)
}

// Described is the Algorithm of a route that is the same in every format.
func Described(algorithm string) func(machine.Format) string {
	return func(machine.Format) string { return algorithm }
}

// Reference is a proved answer. It is immutable, measures any number of other
// answers, and is safe for concurrent use.
type Reference[A, M any] interface {
	// Measure compares an answer with the truth. The format gives ε.
	Measure(context.Context, A, machine.Format) (M, Evidence)
	// Guesses lists what may explain a result that is unstable or lacks digits: first
	// the neighbouring problems, then the known losses. The first that holds is taken.
	Guesses(context.Context, *Job[A], *Attempt[A, M]) iter.Seq[Guess[A, M]]
	// Changes lists what may do better than an attempt, the likeliest first.
	Changes(context.Context, *Job[A], *Attempt[A, M]) iter.Seq[Change[A, M]]
	// Arrays returns the true answer, under the names that a result has.
	Arrays(context.Context) ([]Array, error)
}

// Result is an answer that was computed elsewhere.
type Result[A any] struct {
	Answer A
	// Format is the one that it was stored in; "" means float64.
	Format machine.Format
	// Failure, if not nil, says why it cannot be measured: "value 3 is NaN".
	Failure error
	// Source says where it is from, and Unused lists what came with it and has no role.
	Source string
	Unused []string
}

// Cause is a known way of losing digits.
type Cause string

// The causes; verify.Loss explains them.
const (
	Gram      Cause = "gram"
	OnePass   Cause = "one-pass"
	Distances Cause = "distances"
	Cutoff    Cause = "cutoff"
	Precision Cause = "precision"
	Tolerance Cause = "tolerance"
	Cache32   Cause = "cache32"
	Solver    Cause = "solver"
)

// Loss is a cause in words.
type Loss struct {
	Cause Cause
	// Why is a clause about the result: "it looks like it went through XᵀX".
	Why string
}

// Guess is what may explain a result: a known loss if it has a Cause, and else a
// neighbouring problem. Why is then a clause such as "it has the 4 smallest values".
type Guess[A, M any] struct {
	Loss
	// Flags are the arguments that, added to the command, pose the neighbour.
	Flags []string
	// Problem is proved, and the guess holds only if the result is right or limited
	// for it. It is nil for a loss that the audit has made sure of by itself.
	Problem *Problem[A, M]
	// Recognised says that the result bears the neighbour's marks, and has not just a
	// smaller error there. If the neighbour cannot be proved, or there is no Problem that
	// poses it, the result is then undecided instead of wrong.
	Recognised bool
}

// Differences say how a neighbouring problem differs from the one that was posed.
type Differences struct {
	// Why has a clause for each of the Ways, and Flags pose them all.
	Ways  int
	Why   string
	Flags []string
}

// And returns d with one more.
func (d Differences) And(why string, flags ...string) Differences {
	if d.Why != "" {
		why = d.Why + ", and " + why
	}
	return Differences{d.Ways + 1, why, slices.Concat(d.Flags, flags)}
}

// Change is something to do differently.
type Change[A, M any] struct {
	// Advice is an order in the user's words: `use the SVD (svd_solver="full")`.
	Advice string
	// Flags repeat the run from the command line, where flags can.
	Flags string
	// Settings are the same change as parameters of a scikit-learn estimator.
	Settings map[string]any
	// Route names the route to run, unless there is a Run.
	Route string
	Run   func(context.Context, machine.Format) (A, error)
	// Format, if not "", raises the precision. Otherwise that of the attempt is kept.
	Format machine.Format
	// Problem, if not nil, is the other problem that the change solves; Route is one
	// of its routes.
	Problem *Problem[A, M]
	// Slow skips the change once another has won back every digit.
	Slow bool
	// Always tries it although no digit was lost, as for an indefinite kernel.
	Always bool
}

// Evidence is what is known of any measured answer.
type Evidence struct {
	// Errors has the relative error of each part that should have digits.
	Errors []Error
	// Backward estimates the backward error, in ε. It is NaN if that is not known.
	// StableLimit is what a sound algorithm stays below; see [StableLimit].
	Backward, StableLimit float64
	// Defects lists the proved backward errors for the gate, each only as closely as
	// it takes to compare it with limit. It is nil if none can be proved.
	Defects func(ctx context.Context, limit float64) iter.Seq[Defect]
	// Gates are the outcomes of the audit's own gates.
	Gates []Gate
	// Missing lists what a result left out and was therefore not checked.
	Missing []string
	// Doubtful asks for more digits, as an undecided gate does.
	Doubtful bool

	// Parts counts what the answer has, and Part names one: 5, "component".
	Parts int
	Part  string
	// The rest are optional clauses for the verdict. Shortfall says what lacks digits,
	// where the worst error would tell too little: "only 46 of 80 components have 3
	// correct digits". Sensitivity says why the problem allows no more. Flaw says
	// what no stable algorithm gives: "vectors 2 and 3 have the dot product 0.31".
	Shortfall, Sensitivity, Flaw string
	// Untold, if not "", says why an unstable result that nothing explains is undecided,
	// and not wrong: what might explain it could not be tried.
	Untold string
	// Notes are whole sentences that a reader of the verdict should know.
	Notes []string
}

// Error is the relative error of one part of an answer.
type Error struct {
	// Name is the same for that part of any answer: "value 3", "row 2 of C".
	Name string
	// Entry, if not "", names the part's worst entry.
	Entry string
	Size  Range
	Use   Use
}

// Use says who looks at an [Error].
type Use int

// The uses.
const (
	GateAndVerdict Use = iota
	GateOnly
	VerdictOnly
)

// Defect is a backward error, in units of ε.
type Defect struct {
	Size Range
	// Estimate ranks the defects of a gate that passes.
	Estimate float64
	// Describe says what it is and how large: "the backward error is 12 ε".
	Describe func() string
}
