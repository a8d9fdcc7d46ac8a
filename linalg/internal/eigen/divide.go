package eigen

// Cuppen's divide and conquer. A tridiagonal matrix is two of half its size plus one
// of rank 1, so in the halves' eigenvectors it is D + z·zᵀ. The eigenvalues of that are
// the roots of the secular equation 1 + Σ zᵢ²/(dᵢ − λ) = 0, one above each dᵢ.

import (
	"context"
	"math"
	"slices"

	gonumblas "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/parallel"
)

const (
	// leafSize is the size up to which a part goes to the QR iteration.
	leafSize = 32
	// roundingLevel is the relative size of what is taken for rounding errors.
	roundingLevel = 8 * dense.Roundoff
)

// divideAndConquer returns the rising eigenvalues of a tridiagonal matrix, and its
// eigenvectors as rows. It overwrites its arguments.
func divideAndConquer(ctx context.Context, diagonal, beside []float64) ([]float64, dense.Matrix, bool) {
	n := len(diagonal)
	q := dense.New(n, n)
	if n <= leafSize {
		data := q.Gonum().RawMatrix().Data
		ok := gonum.Implementation{}.Dsteqr(lapack.EVTridiag, n, diagonal, beside, data, n, make([]float64, 2*n))
		return diagonal, q.T().Clone(), ok
	}
	half := n / 2
	link := beside[half-1]
	diagonal[half-1] -= math.Abs(link)
	diagonal[half] -= math.Abs(link)
	d := make([]float64, n)
	for _, part := range [][2]int{{0, half}, {half, n}} {
		from, to := part[0], part[1]
		values, vectors, ok := divideAndConquer(ctx, diagonal[from:to], beside[from:to-1])
		if !ok || ctx.Err() != nil {
			return nil, q, false
		}
		copy(d[from:], values)
		q.RowRange(from, to).ColRange(from, to).Copy(vectors)
	}
	z := make([]float64, n)
	for i := range z {
		z[i] = math.Sqrt(math.Abs(link)) * (q.At(i, half-1) + math.Copysign(1, link)*q.At(i, half))
	}
	merge(ctx, d, z, q)
	order := make([]int, n)
	floats.Argsort(d, order)
	return d, q.Pick(order), true
}

// merge replaces d by the eigenvalues of D + z·zᵀ, in no order, and the rows of q by
// the eigenvectors' combinations of them.
func merge(ctx context.Context, d, z []float64, q dense.Matrix) {
	kept := deflate(d, z, q)
	var e secular
	for _, i := range kept {
		e.poles = append(e.poles, d[i])
		e.z = append(e.z, z[i])
	}
	roots, vectors := e.solve()
	merged := dense.Mul(ctx, vectors, q.Pick(kept))
	for j, i := range kept {
		d[i] = roots[j]
		copy(q.Row(i), merged.Row(j))
	}
}

// deflate returns, by rising d, the indices that are not eigenpairs already. One is if
// its z is negligible, or can be rotated into that of a d which is nearly equal.
func deflate(d, z []float64, q dense.Matrix) (kept []int) {
	length := floats.Norm(z, 2)
	// The whole matrix's norm is near 1, so a part far below its rounding errors needs no work.
	const negligibleNorm = 0x1p-100
	tolerance := roundingLevel * max(floats.Norm(d, math.Inf(1)), length*length, negligibleNorm)
	order := make([]int, len(d))
	floats.Argsort(slices.Clone(d), order)
	for _, i := range order {
		if math.Abs(z[i])*length <= tolerance {
			continue
		}
		if len(kept) > 0 && rotateAway(kept[len(kept)-1], i, d, z, q, tolerance) {
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, i)
	}
	return kept
}

// rotateAway moves all of z's entry p into its entry i, if that keeps D diagonal within the tolerance.
func rotateAway(p, i int, d, z []float64, q dense.Matrix, tolerance float64) bool {
	length := math.Hypot(z[p], z[i])
	c, s := z[i]/length, z[p]/length
	if math.Abs((d[i]-d[p])*c*s) > tolerance {
		return false
	}
	gonumblas.Implementation{}.Drot(q.Cols, q.Row(i), 1, q.Row(p), 1, c, s)
	d[p], d[i] = c*c*d[p]+s*s*d[i], s*s*d[p]+c*c*d[i]
	z[p], z[i] = 0, length
	return true
}

// secular is the equation of D + z·zᵀ, for poles that rise strictly and a z with no zero.
type secular struct{ poles, z []float64 }

// solve returns the roots, and the eigenvectors as rows. Those are zᵢ/(dᵢ − λ), for
// the z that makes the computed roots exact, which keeps them orthogonal (Gu and Eisenstat).
func (e secular) solve() (roots []float64, vectors dense.Matrix) {
	k := len(e.poles)
	roots = make([]float64, k)
	distances := dense.New(k, k) // dᵢ − λⱼ, in row j
	parallel.Each(k, 10*k, func(j int) { roots[j] = e.root(j, distances.Row(j)) })
	z := slices.Repeat([]float64{1}, k) // at first its squares
	for j := range k {
		for i, distance := range distances.Row(j) {
			if i != j {
				distance /= e.poles[i] - e.poles[j]
			}
			z[i] *= distance
		}
	}
	for i, square := range z {
		z[i] = math.Copysign(math.Sqrt(math.Abs(square)), e.z[i])
	}
	parallel.Each(k, 3*k, func(j int) {
		row := distances.Row(j)
		floats.DivTo(row, z, row)
		floats.Scale(1/math.Sqrt(floats.Dot(row, row)), row)
	})
	return roots, distances
}

// root finds the root above pole j, and fills in each pole's distance from it. It is
// held as an offset from the nearer pole, so that those distances keep their digits.
// Each step solves a model with the two poles around it, or else halves the bracket.
func (e secular) root(j int, distances []float64) float64 {
	last := j == len(e.poles)-1
	width := 2 * floats.Dot(e.z, e.z) // the last root lies in the first half of this
	if !last {
		width = e.poles[j+1] - e.poles[j]
	}
	origin, offset := e.poles[j], width/2
	low, high := 0.0, offset
	const maxSteps = 100
	for step := 0; ; step++ {
		f := e.evaluate(j, origin, offset, distances)
		if math.Abs(f.value) <= roundingLevel*f.size || step == maxSteps {
			return origin + offset
		}
		if step == 0 && f.value < 0 && !last {
			origin, offset = e.poles[j+1], -offset
			high = 0
		}
		if f.value < 0 {
			low = offset
		} else {
			high = offset
		}
		below, above := distances[j], distances[j]+width
		if !last {
			above = distances[j+1]
		}
		a := (below+above)*f.value - below*above*(f.slopeBelow+f.slopeAbove)
		b := below * above * f.value
		c := f.value - below*f.slopeBelow - above*f.slopeAbove
		radical := math.Sqrt(math.Abs(a*a - 4*b*c))
		if a > 0 {
			offset += 2 * b / (a + radical)
		} else {
			offset += (a - radical) / (2 * c)
		}
		if !(low < offset && offset < high) {
			offset = (low + high) / 2
		}
	}
}

// evaluation is the secular function at a point, with the sum of its terms' sizes, and
// the slopes that the poles below and above that point give it.
type evaluation struct{ value, size, slopeBelow, slopeAbove float64 }

func (e secular) evaluate(j int, origin, offset float64, distances []float64) evaluation {
	sums := func(from, to int) (sum, slope float64) {
		for i := from; i < to; i++ {
			distances[i] = e.poles[i] - origin - offset
			quotient := e.z[i] / distances[i]
			sum += e.z[i] * quotient
			slope += quotient * quotient
		}
		return sum, slope
	}
	below, slopeBelow := sums(0, j+1)
	above, slopeAbove := sums(j+1, len(e.poles))
	return evaluation{1 + below + above, 1 - below + above, slopeBelow, slopeAbove}
}
