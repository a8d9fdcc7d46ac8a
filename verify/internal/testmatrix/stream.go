package testmatrix

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// A Stream is a reproducible sequence of random numbers, for one goroutine.
type Stream struct{ source *rand.ChaCha8 }

// New returns the stream for a seed and a list of labels, strings or integers.
// Different lists give independent streams.
func New(seed uint64, labels ...any) *Stream {
	key := fmt.Append(nil, seed)
	for _, label := range labels {
		key = fmt.Appendf(key, " %q", fmt.Sprint(label))
	}
	return &Stream{rand.NewChaCha8(sha256.Sum256(key))}
}

// Uint64 returns 64 random bits.
func (s *Stream) Uint64() uint64 { return s.source.Uint64() }

// Uniform returns a number uniform on [0, 1).
func (s *Stream) Uniform() float64 { return float64(float64(s.Uint64()>>11) * 0x1p-53) }

// IntN returns an integer uniform on [0, n), for n > 0.
func (s *Stream) IntN(n int) int {
	size := uint64(n)
	for {
		if bits := s.Uint64(); bits >= -size%size {
			return int(bits % size)
		}
	}
}

// Perm returns a uniform permutation of 0, …, n−1.
func (s *Stream) Perm(n int) []int {
	perm := make([]int, n)
	for i := range perm {
		j := s.IntN(i + 1)
		perm[i] = perm[j]
		perm[j] = i
	}
	return perm
}

// Normal returns a standard normal number, by Marsaglia's polar method.
func (s *Stream) Normal() float64 {
	for {
		x, y := float64(2*s.Uniform())-1, float64(2*s.Uniform())-1
		if r := float64(x*x) + float64(y*y); 0 < r && r < 1 {
			return float64(x * math.Sqrt(-2*portableLog(r)/r))
		}
	}
}

// portableLog is log x to a few ulps. The last bit of math.Log varies by platform.
func portableLog(x float64) float64 {
	f, exp := math.Frexp(x)
	if f < math.Sqrt2/2 {
		f, exp = float64(2*f), exp-1
	}
	// log f = 2 atanh z, with |z| < 0.172.
	z := (f - 1) / (f + 1)
	square, sum := float64(z*z), 0.0
	for odd := 21.0; odd > 0; odd -= 2 {
		sum = float64(sum*square) + 2/odd
	}
	return float64(z*sum) + float64(float64(exp)*math.Ln2)
}

// gridBits makes the coordinates of Sphere multiples of 2⁻⁶², so that their dot
// products are exact in 128 bits.
const gridBits = 62

// Sphere returns n points, a row each, uniform on the unit sphere in d
// dimensions. A larger n extends the same list.
func Sphere(s *Stream, n, d int) *mat.Dense {
	points := mat.NewDense(n, d, nil)
	for i := range n {
		row, squares := points.RawRowView(i), 0.0
		for squares == 0 {
			for j := range row {
				row[j] = s.Normal()
				squares += float64(row[j] * row[j])
			}
		}
		for j := range row {
			row[j] = math.Round(row[j]/math.Sqrt(squares)*(1<<gridBits)) / (1 << gridBits)
		}
	}
	return points
}
