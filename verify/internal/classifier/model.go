package classifier

import (
	"errors"
	"math"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// Model is a trained classifier.
type Model struct {
	// Pairs has a model for each pair of classes. The biases are NaN if NoBias.
	Pairs  []svm.Model
	NoBias bool
	// For SMO, Iterations counts those of all pairs, and Stop is the worst way in which
	// one ended. RunOn, if not nil, is what it reached with no tolerance.
	Iterations int
	Stop       svm.Stop
	RunOn      *Model

	// signed says that it came as yα, and reversed for which y its α were worked out.
	signed, reversed bool
	// knowsKernel says that it was saved with its kernel, which is that of the problem.
	knowsKernel bool
}

func (m *Model) add(run svm.Run) {
	m.Pairs = append(m.Pairs, run.Model)
	m.Iterations += run.Iterations
	if m.Stop != svm.Capped && (m.Stop == "" || run.Stop != svm.Converged) {
		m.Stop = run.Stop
	}
}

func (m *Model) entries() (lists [][]float64) {
	for _, pair := range m.Pairs {
		lists = append(lists, pair.Alpha)
		if !m.NoBias {
			lists = append(lists, []float64{pair.Bias})
		}
	}
	return lists
}

// CheckFinite says whether the model can be measured.
func (m *Model) CheckFinite() error {
	if slices.ContainsFunc(m.entries(), func(list []float64) bool { return !machine.AllFinite(list) }) {
		return errors.New("it holds NaN or Inf")
	}
	return nil
}

// own is a pair of a model, as it stands to this problem's labels.
func (s Spec) own(m *Model, pair int) svm.Model {
	own := m.Pairs[pair]
	if m.signed && m.reversed != s.Reversed {
		own.Alpha = slices.Clone(own.Alpha)
		for i, alpha := range own.Alpha {
			own.Alpha[i] = 0 - alpha // which leaves no −0
		}
	}
	return own
}

func (p *Problem) emptyModel() *Model {
	m := &Model{reversed: p.Reversed}
	for _, pair := range p.Pairs {
		m.Pairs = append(m.Pairs, svm.Model{Alpha: make([]float64, len(pair.Points)), Bias: math.NaN()})
	}
	return m
}
