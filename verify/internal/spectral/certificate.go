package spectral

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/verify/internal/certify"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// Certify certifies the reference of svd, eig or pca, and the digits of a result, which may be nil.
func Certify(ctx context.Context, o *Outcome, result *Attempt) (*certify.File, error) {
	r := o.Reference.(*Reference)
	proved, isFull := r.Truth.(*truth.Decomposition)
	if r.Audit == KernelPCA {
		return certify.Nothing("kpca has no certificate"), nil
	}
	if r.General() {
		return certify.Nothing("the checker has no theorem for pencils or complex matrices"), nil
	}
	if !isFull {
		return certify.Nothing("only some of the vectors were proved"), nil
	}
	a, err := r.Data.Problem()
	if err != nil {
		return nil, err
	}
	d := certify.Decomposition{
		A: a, Symmetric: r.Symmetric(), Upper: r.Triangle == Upper, Center: r.Center, Unscaled: r.Unscaled,
		Spectrum: proved.Spectrum, Basis: proved.Vectors(ctx, r.shortSide(), r.Count()), Digits: o.Working,
	}
	if r.Standardize {
		d.Standardize = r.samples() - r.Ddof
	}
	if result == nil {
		return certify.Spectrum(ctx, d)
	}
	m := result.Measurement
	d.Epsilon = m.format.Epsilon()
	d.Result = m.valuesByPlace(r.Count())
	if d.Left, err = m.measuredVectors(truth.Left); err != nil {
		return nil, err
	}
	if d.Right, err = m.measuredVectors(truth.Right); err != nil {
		return nil, err
	}
	f, err := certify.Spectrum(ctx, d)
	if err == nil && m.Unit != Plain {
		f.LeaveOut("the conversion of the result's %s; it has the converted values", r.rule(m.Unit).words)
	}
	if err == nil && m.answer.Scores.Dense != nil {
		f.LeaveOut("the digits of the result's scores")
	}
	return f, err
}

// valuesByPlace has each measured value at the place of its true one, and nil elsewhere.
func (m *Measurement) valuesByPlace(count int) []*big.Rat {
	values := make([]*big.Rat, count)
	for j, c := range m.Components {
		if given := m.answer.Values[0]; m.Unit == Plain && given.Exact != nil {
			values[c.Place] = given.Exact(j, 0)
		} else if c.Value.IsFinite() {
			values[c.Place], _ = c.Value.Mid().Rat(nil)
		}
	}
	return values
}

func (m *Measurement) measuredVectors(side truth.Side) (v certify.Vectors, err error) {
	x := m.answer.Vectors[side].Pick(upTo(len(m.Components)))
	if x.Dense == nil {
		return v, nil
	}
	for _, c := range m.Components {
		v.Angles = append(v.Angles, certify.Angle{
			Value: c.Place, Cluster: m.clusters.sure[c.Place], Sine: c.Angles[side].ClusterSine,
		})
	}
	if x.Exact == nil {
		v.Rows = exact.FromFloats(x.T())
		return v, nil
	}
	length, count := x.Dims()
	entries := make([]*big.Rat, count*length)
	for k := range entries {
		entries[k] = x.Exact(k%length, k/length)
	}
	v.Rows, err = exact.FromRats(count, length, entries)
	return v, err
}
