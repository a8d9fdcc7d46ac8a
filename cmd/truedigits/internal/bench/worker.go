package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

const workerCommand = "worker"

// worker is this program, run again for one task.
type worker struct{}

func (worker) prepare(context.Context) ([]string, error) {
	self, err := os.Executable()
	return []string{self, workerCommand}, err
}

func work(ctx context.Context, args []string) error {
	switch {
	case len(args) == 2 && (args[0] == "svd" || args[0] == "pca"):
		return timeGonum(ctx, args[1], args[0] == "pca")
	case len(args) == 3 && args[0] == "product":
		n, bits, err := twoCounts(args[1:])
		if err == nil {
			timeProduct(ctx, n, bits)
		}
		return err
	case len(args) == 5 && args[0] == "write":
		rows, cols, err := twoCounts(args[2:])
		if err != nil {
			return err
		}
		return input{args[1], rows, cols}.write(ctx, args[4])
	}
	return errors.New("a worker takes svd FILE, pca FILE, product N BITS or write KIND ROWS COLS FILE")
}

func twoCounts(args []string) (a, b int, err error) {
	a, _ = strconv.Atoi(args[0])
	b, _ = strconv.Atoi(args[1])
	if a < 1 || b < 1 {
		err = fmt.Errorf("%s and %s must be positive whole numbers", args[0], args[1])
	}
	return a, b, err
}

// timed returns the wall and CPU seconds of f, as a peer prints them.
func timed(f func()) string {
	runtime.GC()
	start, cpu := time.Now(), ownCPU()
	f()
	return fmt.Sprint(time.Since(start).Seconds(), (ownCPU() - cpu).Seconds())
}

// timeGonum times the thin SVD with U and V, on all cores.
func timeGonum(ctx context.Context, path string, center bool) error {
	table, err := matfile.Read(ctx, path, matfile.Options{})
	if err != nil {
		return err
	}
	if center {
		centerColumns(table.Values)
	}
	var d mat.SVD
	var converged bool
	times := timed(func() { converged = d.Factorize(table.Values, mat.SVDThin) })
	if !converged {
		return errors.New("gonum's SVD did not converge")
	}
	values := d.Values(nil)
	fmt.Printf("%s %.20e\n", times, values[len(values)-1])
	return nil
}

func centerColumns(a *mat.Dense) {
	rows, cols := a.Dims()
	means := make([]float64, cols)
	for j := range means {
		means[j] = mat.Sum(a.ColView(j)) / float64(rows)
	}
	a.Apply(func(_, j int, x float64) float64 { return x - means[j] }, a)
}

// timeProduct multiplies the matrices of peers/arb.cpp on one core. Their entries fill
// the bits, and are so close in size that fixed and floating point do the same work.
func timeProduct(ctx context.Context, n, bits int) {
	roots := func(first int) *linalg.Matrix {
		return linalg.FromBalls(n, n, bits, func(i, j int) precision.Ball {
			return precision.FromInt64(int64(first + i*n + j)).Sqrt(uint(bits))
		}).Mid()
	}
	x, y := roots(n*n), roots(2*n*n)
	runtime.GOMAXPROCS(1)
	var product *linalg.Matrix
	times := timed(func() { product = linalg.Mul(ctx, x, y, bits) })
	mid, rad := product.At(n-1, 0).Decimal(bits / 3)
	fmt.Println(times, mid, rad)
}
