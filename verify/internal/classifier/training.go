package classifier

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// Training is a labelled data set.
type Training struct {
	// Data has the rows of the classes. Those of weight 0 count for a feature's mean, for
	// γ and for balanced weights, as in scikit-learn, and take no other part.
	Data    input.Matrix
	Classes Classes
	// Rows lists the rows of Data that have weight. They are the points.
	Rows []int
	// ClassOf has each point's class, and Weights its weight unless that is nil.
	ClassOf []int
	Weights []*big.Rat
	// TestClassOf has the class of each test point, or −1 if that is not known.
	TestClassOf []int

	// sizes counts each class's rows in Data.
	sizes  []int
	chosen bool
	test   input.Matrix
}

// NewTraining keeps the rows of the chosen classes, or all for nil. The weights are one
// column, or have no entries.
func NewTraining(x input.Matrix, labels, chosen []string, weights input.Matrix) (*Training, error) {
	count, _ := x.Dims()
	if len(labels) != count {
		return nil, fmt.Errorf("there are %d labels for %d rows", len(labels), count)
	}
	if weights.Dense != nil {
		if rows, cols := weights.Dims(); rows != count || cols != 1 {
			return nil, fmt.Errorf("the weights are %d×%d, but must be one column of %d rows", rows, cols, count)
		}
	}
	classes, err := findClasses(labels, chosen)
	if err != nil {
		return nil, err
	}
	rows, classOf, err := classes.rowsOf(labels, chosen != nil)
	if err != nil {
		return nil, err
	}
	t := &Training{Data: pickRows(x, rows), Classes: classes, sizes: make([]int, len(classes)), chosen: chosen != nil}
	for k, row := range rows {
		t.sizes[classOf[k]]++
		if weights.Dense != nil {
			weight := weights.Entry(row, 0)
			if weight.Sign() < 0 {
				return nil, fmt.Errorf("row %d has the weight %g; a weight must not be negative",
					row+1, nearest(weight))
			}
			if weight.Sign() == 0 {
				continue
			}
			t.Weights = append(t.Weights, weight)
		}
		t.Rows = append(t.Rows, k)
		t.ClassOf = append(t.ClassOf, classOf[k])
	}
	return t, t.checkSizes()
}

func (t *Training) checkSizes() error {
	points := make([]int, len(t.Classes))
	for _, class := range t.ClassOf {
		points[class]++
	}
	if class := slices.Index(points, 0); class >= 0 {
		return fmt.Errorf("all rows of the class %.30q have the weight 0; leave it out with --classes",
			t.Classes[class])
	}
	slices.Sort(points)
	if most := points[len(points)-1] + points[len(points)-2]; most > svm.MaxPoints {
		return fmt.Errorf("%d points in two classes are too many for a proved SVM; take a sample of at most %d",
			most, svm.MaxPoints)
	}
	return nil
}

// SetTest adds points to compare predictions on. The labels may be nil.
func (t *Training) SetTest(x input.Matrix, labels []string) error {
	if err := t.Data.CheckSameColumns(x); err != nil {
		return err
	}
	count, _ := x.Dims()
	if labels == nil {
		t.test, t.TestClassOf = x, slices.Repeat([]int{-1}, count)
		return nil
	}
	if len(labels) != count {
		return fmt.Errorf("there are %d labels for %d rows", len(labels), count)
	}
	rows, classOf, err := t.Classes.rowsOf(labels, t.chosen)
	if err != nil {
		return err
	}
	t.test, t.TestClassOf = pickRows(x, rows), classOf
	return nil
}

// pickRows returns the rows of a rising list, which is not empty.
func pickRows(x input.Matrix, rows []int) input.Matrix {
	count, cols := x.Dims()
	if len(rows) == count {
		return x
	}
	kept := x
	kept.Dense = svm.PickFloats(x.Dense, rows)
	if x.Exact == nil {
		return kept
	}
	kept.Exact = nil
	for _, i := range rows {
		kept.Exact = append(kept.Exact, x.Exact[i*cols:(i+1)*cols]...)
	}
	return kept
}

func nearest(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
