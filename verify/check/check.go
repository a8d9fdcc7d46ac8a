// Package check decides whether a certificate holds. It trusts nothing in the
// file: it forms the problem from the input, applies a theorem to the witness in
// integers and rationals, and compares what follows with each claim.
//
// It imports only the standard library, and nothing that proves or writes a
// certificate imports it. docs/certificate.md defines the format.
//
// Read check.go, then spectrum.go, linear.go and svm.go, each of which states its
// theorems where it applies them. read.go and arithmetic.go hold no theorem.
package check

import (
	"errors"
	"fmt"
	"math/big"
)

// The errors of [Certificate.Check] and [Read] wrap one of these, or the reader's own.
var (
	ErrMalformed = errors.New("not a valid certificate")
	ErrRefused   = errors.New("the certificate does not hold")
)

// Certificate is a file that has been read. Its claims are true if Check returns nil.
type Certificate struct {
	// Settings pose the problem, whose kind is Settings["problem"].
	Settings map[string]string
	// Matrices are known by their role and name, as "input a".
	Matrices map[string]Matrix
	// Claims holds the fields of each line of each claim.
	Claims map[string][][]string
	// SHA256 is the hash of the input.
	SHA256 string
	// Notes and Uncertified are the writer's words. Nothing checks them.
	Notes, Uncertified []string
}

// Check returns nil only if every claim is true of the input. progress, if not nil,
// is told the stage and how many of its steps are done, from several goroutines.
func (c *Certificate) Check(progress func(stage string, done, of int)) (err error) {
	defer catch(&err)
	k := &checker{Certificate: c, progress: progress, used: map[string]bool{}}
	switch problem := k.setting("problem"); problem {
	case "svd", "eig", "pca":
		k.spectrum(problem)
	case "solve":
		k.solve()
	case "lstsq":
		k.leastSquares()
	case "svm":
		k.svm()
	case "none":
		require(false, "it makes no claim")
	default:
		malformed("the problem %.40q is unknown", problem)
	}
	// Whatever no theorem looked at could pass for proved.
	requireUsed(k, "set ", c.Settings)
	requireUsed(k, "", c.Matrices)
	requireUsed(k, "claim ", c.Claims)
	return nil
}

type checker struct {
	*Certificate
	progress func(stage string, done, of int)
	used     map[string]bool
}

// enclosures checks the claim of this name, which has a line for each of the true
// numbers, and returns its intervals. With roots, truths enclose their squares.
func (c *checker) enclosures(name string, truths []interval, roots bool) []interval {
	lines := c.claim(name, 2, 4)
	require(len(lines) == len(truths), "%s has %d enclosures, and there are %d numbers", name, len(lines), len(truths))
	claimed, largest := make([]interval, len(lines)), zero
	for i, line := range lines {
		claimed[i] = around(number(line[0]), number(line[1]))
		outer := claimed[i]
		if roots { // x·|x| rises with x
			outer = interval{mul(outer.lo, abs(outer.lo)), mul(outer.hi, abs(outer.hi))}
		}
		require(leq(outer.lo, truths[i].lo) && leq(truths[i].hi, outer.hi),
			"enclosure %d of %s is not proved", i+1, name)
		largest = larger(largest, claimed[i].least())
	}
	for i, line := range lines {
		if len(line) == 4 { // the user's result, and its digits
			scale := claimed[i].least()
			if scale.Sign() == 0 {
				scale = largest
			}
			miss := claimed[i].minus(around(number(line[2]), zero)).most()
			require(hasDigits(miss, scale, line[3]), "result %d of %s is not proved to %s digits", i+1, name, line[3])
		}
	}
	return claimed
}

// hasDigits reports whether miss ≤ scale·10^−digits. The digits have one decimal,
// so it compares tenth powers. 0.0 digits claim nothing.
func hasDigits(miss, scale *big.Rat, digits string) bool {
	tenths := tenthsOf(digits)
	if tenths == 0 || miss.Sign() == 0 {
		return true
	}
	if scale.Sign() == 0 {
		return false
	}
	ratio := quo(miss, scale)
	return product(power(ratio.Num(), 10), power(big.NewInt(10), tenths)).Cmp(power(ratio.Denom(), 10)) <= 0
}

// rank checks the claim on the rank, if there is one, given what was proved of it.
func (c *checker) rank(atLeast, atMost int) {
	for _, line := range c.claim("rank", 1) {
		rank := count(line[0])
		require(rank == atLeast && rank == atMost, "the rank is proved from %d to %d, not %d", atLeast, atMost, rank)
	}
}

// nullVectors returns the rows of a witness, which may be absent, having checked
// that a takes each to zero. They are independent, because each ends later than
// the one before.
func (c *checker) nullVectors(name string, a Matrix) Matrix {
	if !c.has(name) {
		return Matrix{den: big.NewInt(1)}
	}
	null, previous := c.matrix(name, anySize, a.cols()), -1
	for i, row := range null.rows {
		last := len(row) - 1
		for last >= 0 && row[last].Sign() == 0 {
			last--
		}
		require(last > previous, "row %d of %s does not end later than the one before", i+1, name)
		previous = last
	}
	require(c.dots("null vectors", null, a).square().Sign() == 0, "a row of %s is not a null vector", name)
	return null
}

// A failure ends the work as a panic, which catch turns into an error.
type failure struct{ error }

func require(holds bool, format string, args ...any) {
	if !holds {
		panic(failure{fmt.Errorf("%w: %s", ErrRefused, fmt.Sprintf(format, args...))})
	}
}

func malformed(format string, args ...any) {
	panic(failure{fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))})
}

func catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case failure:
		*err = p.error
	default:
		panic(p)
	}
}
