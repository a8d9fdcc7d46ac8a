package linalg

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/truedigits/truedigits/linalg/internal/certificate"
	"github.com/truedigits/truedigits/linalg/internal/refine"
	"github.com/truedigits/truedigits/precision"
)

// defaultDigits is enough to measure errors near float64's ε to as many digits again.
const defaultDigits = 30

// solver joins the two halves: the heuristics that find candidates, and the
// prover that says what they prove.
type solver struct {
	*refine.Solver
	prover *certificate.Prover
}

func newSolver(problem certificate.Problem, o Options) (*solver, error) {
	if o.Digits < 0 || o.MaxBits < 0 {
		return nil, errors.New("linalg: Digits and MaxBits must not be negative")
	}
	prover := certificate.NewProver(problem, cmp.Or(o.Digits, defaultDigits))
	heuristics := refine.NewSolver(prover, refine.Options{
		MaxBits: o.MaxBits, Separate: o.Separate, Guess: o.Guess, Accept: o.Accept, Progress: o.Progress,
	})
	return &solver{heuristics, prover}, nil
}

// solve proves the spectrum. Unless the caller accepted less, the value of largest
// magnitude must have its digits.
func (s *solver) solve(ctx context.Context) (*proof, error) {
	pass, err := s.Solve(ctx)
	if err != nil {
		return nil, explained(err)
	}
	p, err := s.conclude(pass.Certificate)
	if err != nil {
		return nil, err
	}
	largest := &pass.Blocks[0]
	if last := &pass.Blocks[len(pass.Blocks)-1]; largest.Value.MaxAbs().Less(last.Value.MaxAbs()) {
		largest = last
	}
	if !pass.Accepted && !(s.prover.HasValues(largest) && s.prover.HasVectors(largest)) {
		return nil, fmt.Errorf("%w: even the largest value needs more bits than the cap of %d", ErrNotProved, pass.Bits)
	}
	return p, nil
}

// explained wraps ErrNotProved around the errors that mean it.
func explained(err error) error {
	if errors.Is(err, refine.ErrStalled) || errors.Is(err, certificate.ErrNotFinite) {
		return fmt.Errorf("%w: %w", ErrNotProved, err)
	}
	return err
}

// proof is a spectrum, and the candidates that prove it.
type proof struct {
	Spectrum
	rows   *Matrix // the vectors, as rows
	blocks []certificate.Block
}

func (s *solver) conclude(c *certificate.Certificate) (*proof, error) {
	found, err := s.prover.Conclude(c)
	if err != nil {
		return nil, err
	}
	p := &proof{rows: &Matrix{mid: c.V}, blocks: c.Blocks}
	p.Spectrum = Spectrum{
		Values: found.Values, Rank: found.Rank, Resolved: found.Resolved, Equal: found.Equal, Bits: c.Bits,
	}
	for _, b := range c.Blocks {
		p.Groups = append(p.Groups, Group{b.From, b.To})
	}
	for _, resolved := range found.Resolved {
		if !resolved {
			p.Unresolved++
		}
	}
	return p, nil
}

// basis returns the first count vectors.
func (p *proof) basis(count int) Basis {
	errs := make([]precision.Bound, len(p.blocks))
	for k := range p.blocks {
		errs[k] = p.blocks[k].VectorError()
	}
	return newBasis(p.rows.Rows(0, count), p.Groups, errs)
}
