package spectral

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// The driver's types, for these audits.
type (
	Problem = audit.Problem[*Answer, *Measurement]
	Job     = audit.Job[*Answer]
	Attempt = audit.Attempt[*Answer, *Measurement]
	Outcome = audit.Outcome[*Answer, *Measurement]
)

// Truth is what a proof knows of a decomposition. [truth.Decomposition] is the full
// proof, and explains the methods; a [truth.Operator] has the last four.
type Truth interface {
	// Proved encloses every value, however widely.
	Proved() *linalg.Spectrum
	MaxSin(context.Context) precision.Bound
	Angles(ctx context.Context, side truth.Side, x truth.Vectors, digits int, lists ...[]truth.Subspace) truth.Angles

	Norm() precision.Ball
	SquaredSum(ctx context.Context, bits int) precision.Ball
	Defects(truth.Candidate) []truth.Defect
	Times(ctx context.Context, side truth.Side, x *mat.Dense) *mat.Dense
}

// Reference is a question with its proved answer.
type Reference struct {
	Question
	Truth Truth
	*linalg.Spectrum

	settings audit.Settings
	steps    steps
	// formed is what rounding can do to the matrix before it is factored.
	formed func() forming
}

// NewReference returns the reference that rests on a proof made with the given settings.
func NewReference(q Question, t Truth, s audit.Settings) *Reference {
	return &Reference{Question: q, Truth: t, Spectrum: t.Proved(), settings: s, formed: sync.OnceValue(q.forming)}
}

// Problem returns the question as the driver takes it.
func (q Question) Problem() *Problem {
	subjects := map[Audit]string{SVD: "SVD", Eig: "eigendecomposition", PCA: "PCA", KernelPCA: "kernel PCA"}
	return &Problem{
		Subject: subjects[q.Audit], Input: q.Data.Format, Routes: q.routes(), Entries: (*Answer).entries, Prove: q.prove,
	}
}

// mostEntriesSideBySide is the size of matrix above which memory matters more than time.
const mostEntriesSideBySide = 1 << 22

func (q Question) prove(ctx context.Context, job *Job) (audit.Reference[*Answer, *Measurement], error) {
	if q.General() {
		return q.proveGeneral(ctx, job)
	}
	if q.Data.Sums != nil {
		return q.proveFromSums(ctx, job)
	}
	if r, err := q.proveQuickly(ctx, job); err != nil {
		return nil, err
	} else if r != nil {
		return r, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var work parallel.Group
	if rows, cols := q.Dims(); rows*cols > mostEntriesSideBySide {
		work.SetLimit(1)
	}
	var proved *truth.Decomposition
	work.Go(func() (err error) {
		if proved, err = q.decompose(ctx, q.proofOptions(ctx, job)); err != nil {
			cancel()
		}
		return err
	})
	// The spectra of the routes' steps need no reference, so they fill the other cores.
	steps := q.traceSteps(ctx, job, &work)
	if err := work.Wait(); err != nil {
		return nil, err
	}
	r := NewReference(q, proved, job.Settings)
	r.steps = *steps
	return r, nil
}

func (q Question) decompose(ctx context.Context, o linalg.Options) (*truth.Decomposition, error) {
	source, err := q.Source(ctx)
	if err != nil {
		return nil, err
	}
	return truth.Prove(ctx, source, q.Symmetric(), o)
}

func (q Question) proofOptions(ctx context.Context, job *Job) linalg.Options {
	o := linalg.Options{
		Digits: job.Working, MaxBits: job.MaxBits, Guess: q.firstGuess(ctx, job),
		Progress: func(done float64) { job.Progress("proving the reference", (1+2*done)/3) },
	}
	if q.purpose == asRemedy { // that needs few digits, and no values far below the routes' reach
		const digits, bits = 18, 200
		o.Digits = digits
		if o.MaxBits == 0 || o.MaxBits > bits {
			o.MaxBits = bits
		}
	}
	return o
}

// firstGuess offers the short vectors of the guide, if that runs in float64 anyway.
func (q Question) firstGuess(ctx context.Context, job *Job) func() mat.Matrix {
	if !job.Runs(q.guide()) || job.Format != machine.Float64 {
		return nil
	}
	return func() mat.Matrix {
		guide, err := job.Answer(ctx, q.guide(), machine.Float64)
		if err != nil {
			return nil
		}
		return guide.Vectors[q.shortSide()].Dense
	}
}
