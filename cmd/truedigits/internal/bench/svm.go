package main

import "gonum.org/v1/gonum/mat"

// svmRows time more than two classes, and as many points as a pair may have.
func svmRows(size sizing) []row {
	three := input{"three-classes", 3 * size(500), 10}
	many := input{"two-clouds", size(20_000), 4}
	limits := target{seconds: 15, bytes: 1e9}
	return []row{
		{"svm-three-rbf", audit("svm", three, "--kernel", "rbf"), nil, limits},
		{"svm-three-linear", audit("svm", three, "--kernel", "linear"), nil, limits},
		{"svm-many-rbf", audit("svm", many, "--kernel", "rbf", "--gamma", "0.05"), nil, target{bytes: 2e9}},
		{"svm-many-linear", audit("svm", many, "--kernel", "linear"), nil, target{bytes: 2e9}},
	}
}

// clouds turns the last column into labels that take turns, and moves each class by a
// distance along an axis of its own.
func clouds(classes int, distance float64) func(*mat.Dense) mat.Matrix {
	return func(a *mat.Dense) mat.Matrix {
		rows, cols := a.Dims()
		for i := range rows {
			x, class := a.RawRowView(i), i%classes
			x[class] += distance
			x[cols-1] = float64(class)
		}
		return a
	}
}
