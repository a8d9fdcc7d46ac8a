package verify

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// maxSVMPoints keeps the kernel matrices, which are held whole, to a few gigabytes.
const maxSVMPoints = 5000

// svmAudit is a checked request, with its defaults filled in.
type svmAudit struct {
	SVMOptions
	// data has the rows that are kept, after centring or scaling.
	data       Data
	classes    classes
	problem    svm.Problem
	kernelInfo *KernelInfo
	test       exact.Matrix
	testLabels []int
	result     *svm.Model
	// isRemedy says that this audit only tries a change for another one.
	isRemedy bool

	machineKernel func() (*mat.Dense, error)
	smoRuns       map[string]func() ([2]svm.Run, error)
}

func newSVMAudit(x mat.Matrix, labels []string, o SVMOptions) (a *svmAudit, err error) {
	if o, err = o.checked(); err != nil {
		return nil, err
	}
	a = &svmAudit{SVMOptions: o}
	if a.data, err = asData(x); err != nil {
		return nil, err
	}
	if a.classes, err = findClasses(labels, o.Classes); err != nil {
		return nil, err
	}
	if a.data, a.problem.Y, err = a.classes.keep(a.data, labels); err != nil {
		return nil, err
	}
	rows, cols := a.data.Dims()
	if rows > maxSVMPoints {
		return nil, fmt.Errorf("%d points are too many for a proved SVM; take a sample of at most %d", rows, maxSVMPoints)
	}
	a.MaxIterations = cmp.Or(a.MaxIterations, min(max(20_000_000/rows, 100*rows), 1_000_000))
	if a.problem.Kernel, a.kernelInfo, err = a.Kernel.resolve(cols, a.data.UseExact, 0); err != nil {
		return nil, err
	}
	prepare := a.preparation()
	if a.data, err = prepare(a.data); err != nil {
		return nil, err
	}
	a.problem.Floats, a.problem.C = a.data.Dense, a.C
	if a.problem.X, err = a.data.problem(); err != nil {
		return nil, err
	}
	if err := a.readTest(prepare); err != nil {
		return nil, fmt.Errorf("the test set: %w", err)
	}
	if a.result, err = a.readResult(); err != nil {
		return nil, fmt.Errorf("the result: %w", err)
	}
	return a, nil
}

func (o SVMOptions) checked() (_ SVMOptions, err error) {
	if o.Options, err = o.Options.checked(); err != nil {
		return o, err
	}
	if o.Routes, err = o.pickRoutes([]string{routeSMO, routeSMOCache32, routeKKT}); err != nil {
		return o, err
	}
	o.Kernel.Name, o.Tolerance = cmp.Or(o.Kernel.Name, kernel.RBF), cmp.Or(o.Tolerance, 1e-3)
	if !o.HardMargin {
		o.C = cmp.Or(o.C, big.NewRat(1, 1))
	}
	switch {
	case o.HardMargin && o.C != nil:
		return o, errors.New("the hard margin has no C; give one or the other")
	case o.C != nil && (nearestNumber(o.C) <= 0 || !nearestNumber(o.C).Defined()):
		return o, fmt.Errorf("the cost C must be positive and within float64's range, or inf for the hard margin, not %g", nearestNumber(o.C))
	case !(o.Tolerance > 0) || math.IsInf(o.Tolerance, 0):
		return o, fmt.Errorf("the stopping tolerance must be positive and finite, not %g", o.Tolerance)
	case o.MaxIterations < 0:
		return o, fmt.Errorf("the cap on iterations must be positive, not %d", o.MaxIterations)
	}
	return o, o.checkGates(o.Routes, o.Result != nil)
}

// preparation returns the map that Center and Standardize ask for. It is fitted to
// the training set, as scikit-learn's StandardScaler is.
func (a *svmAudit) preparation() func(Data) (Data, error) {
	if !a.Center && !a.Standardize {
		return func(d Data) (Data, error) { return d, nil }
	}
	_, cols := a.data.Dims()
	shifts, scales := make([]float64, cols), make([]float64, cols)
	for j := range cols {
		column := mat.Col(nil, j, a.data)
		if shifts[j], scales[j] = stat.PopMeanStdDev(column, nil); !a.Standardize || !(scales[j] > 0) {
			scales[j] = 1
		}
	}
	return func(d Data) (Data, error) {
		prepared := Data{Dense: &mat.Dense{}, Columns: d.Columns, UseExact: d.UseExact}
		prepared.Apply(func(_, j int, x float64) float64 { return (x - shifts[j]) / scales[j] }, d.Dense)
		if !machine.AllFinite(scales) {
			return d, errors.New("standardising the features overflows")
		}
		if _, j, overflow := machine.FirstNonFinite(prepared.Dense); overflow {
			return d, fmt.Errorf("centring column %d overflows", j+1)
		}
		if d.isRounded() {
			for k, x := range d.Exact {
				entry := new(big.Rat).Sub(x, new(big.Rat).SetFloat64(shifts[k%cols]))
				prepared.Exact = append(prepared.Exact, entry.Quo(entry, new(big.Rat).SetFloat64(scales[k%cols])))
			}
		}
		return prepared, nil
	}
}

func (a *svmAudit) readTest(prepare func(Data) (Data, error)) error {
	if a.Test == nil {
		return nil
	}
	test, err := asData(a.Test)
	if err != nil {
		return err
	}
	if err := checkSameColumns(a.data, test); err != nil {
		return err
	}
	if rows, _ := test.Dims(); a.TestLabels == nil {
		a.testLabels = make([]int, rows)
	} else if test, a.testLabels, err = a.classes.keep(test, a.TestLabels); err != nil {
		return err
	}
	if test, err = prepare(test); err != nil {
		return err
	}
	a.test, err = test.problem()
	return err
}
