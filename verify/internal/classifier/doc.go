// Package classifier is the audit svm: a support vector classifier of any number of
// classes, as one two-class problem of package svm for each pair of them.
//
// A [Training] is the data. A [Spec] has the choices that make a [Problem] of them, and
// a neighbouring problem is another Spec on the same data.
//
// # What a verdict counts
//
// A solver promises that the optimality conditions hold to its tolerance, and no digits
// of α or w: at LIBSVM's usual 0.001 those have from one to four, by the luck of the last
// step. So a verdict counts the digits of the conditions and of the objective. The gates
// and the findings keep to the distance from the optimum.
//
// All of that is proved. What a loss looks like (likeness.go) and which neighbour is
// worth proving (neighbours.go) are estimated in float64.
package classifier
