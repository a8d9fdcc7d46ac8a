package classifier

// Predictions: each pair votes for one of its classes, and the first class with the
// most votes wins.

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// noClass stands for a class that is not known.
const noClass = -1

// Tally has the fields of verify.Predictions, which explains them.
type Tally struct {
	Flipped       []int
	Undecided     int
	Misclassified int
}

func (t *Tally) add(point, byModel, byOptimum, label int) {
	switch {
	case byModel == noClass || byOptimum == noClass:
		t.Undecided++
	case byModel != byOptimum:
		t.Flipped = append(t.Flipped, point)
	}
	if byModel != noClass && label != noClass && byModel != label {
		t.Misclassified++
	}
}

// Tally counts a pair's predictions on its own points.
func (p Pair) Tally(predictions []svm.Prediction) (t Tally) {
	for j, prediction := range predictions {
		t.add(j, p.class(prediction.Model), p.class(prediction.Optimum), p.class(p.Y[j]))
	}
	return t
}

// class undoes sign.
func (p Pair) class(sign int) int {
	if sign == 0 {
		return noClass
	}
	return p.Classes[(sign+1)/2]
}

// ballot has the votes for each class at one point: those that are proved, and those
// that it may have besides.
type ballot struct{ sure, open []int }

func (b ballot) cast(pair Pair, sign int) {
	if sign != 0 {
		b.sure[pair.class(sign)]++
		return
	}
	for _, class := range pair.Classes {
		b.open[class]++
	}
}

// winner is noClass unless it wins however the open votes fall.
func (b ballot) winner() int {
	best := slices.Index(b.sure, slices.Max(b.sure))
	for class, sure := range b.sure {
		most := sure + b.open[class]
		if class < best && most >= b.sure[best] || class > best && most > b.sure[best] {
			return noClass
		}
	}
	return best
}

// election has the ballots of one model, and of the optimum beside it, at each point.
type election struct{ model, optimum []ballot }

func (p *Problem) newElection(points int) election {
	var e election
	blank := func() ballot { return ballot{make([]int, len(p.Classes)), make([]int, len(p.Classes))} }
	for range points {
		e.model = append(e.model, blank())
		e.optimum = append(e.optimum, blank())
	}
	return e
}

func (e election) cast(pair Pair, points []int, predictions []svm.Prediction) {
	for j, point := range points {
		e.model[point].cast(pair, predictions[j].Model)
		e.optimum[point].cast(pair, predictions[j].Optimum)
	}
}

func (e election) tally(classOf []int) (t Tally) {
	for point, label := range classOf {
		t.add(point, e.model[point].winner(), e.optimum[point].winner(), label)
	}
	return t
}

// Tallies compares predictions on one set of points: first the optimum's, and then
// those of each model.
type Tallies struct {
	Optimum Tally
	Models  []Tally
}

// poll holds the elections of the optimum and of some models on one set of points.
type poll struct {
	*Reference
	models  []*Measurement
	classOf []int
	// elections has the optimum's, and then each model's.
	elections []election
}

func (r *Reference) newPoll(models []*Measurement, classOf []int) poll {
	p := poll{Reference: r, models: models, classOf: classOf}
	for range 1 + len(models) {
		p.elections = append(p.elections, r.newElection(len(classOf)))
	}
	return p
}

// TallyTraining compares the predictions on the training set. A class that wins all its
// own pairs has more votes than any other can, so only the remaining points are shown
// to the other pairs.
func (r *Reference) TallyTraining(ctx context.Context, models []*Measurement) (Tallies, error) {
	p := r.newPoll(models, r.ClassOf)
	for k, pair := range r.Pairs {
		p.elections[0].cast(pair, pair.Points, r.Optima[k].Predictions())
		for m, measured := range models {
			p.elections[1+m].cast(pair, pair.Points, measured.Pairs[k].Predictions)
		}
	}
	var contested []int
	for point, class := range r.ClassOf {
		lostOne := func(e election) bool {
			return min(e.model[point].sure[class], e.optimum[point].sure[class]) < len(r.Classes)-1
		}
		if slices.ContainsFunc(p.elections, lostOne) {
			contested = append(contested, point)
		}
	}
	return p.finish(ctx, r.Points, func(pair Pair) []int {
		isOwn := func(point int) bool { return pair.sign(r.ClassOf[point]) != 0 }
		return slices.DeleteFunc(slices.Clone(contested), isOwn)
	})
}

// TallyTest compares the predictions on the test set, which there must be.
func (r *Reference) TallyTest(ctx context.Context, models []*Measurement) (Tallies, error) {
	all := make([]int, len(r.TestClassOf))
	for point := range all {
		all[point] = point
	}
	return r.newPoll(models, r.TestClassOf).finish(ctx, r.scaledTest, func(Pair) []int { return all })
}

// finish lets each pair vote on the points that are due to it, and counts.
func (p poll) finish(ctx context.Context, points input.Matrix, due func(Pair) []int) (Tallies, error) {
	z, err := points.Problem()
	if err != nil {
		return Tallies{}, err
	}
	for k, pair := range p.Pairs {
		var errs []*svm.Errors
		for _, measured := range p.models {
			errs = append(errs, measured.Pairs[k])
		}
		rows := due(pair)
		own, each := p.Optima[k].Predict(ctx, z, rows, errs)
		for m, predictions := range append([][]svm.Prediction{own}, each...) {
			p.elections[m].cast(pair, rows, predictions)
		}
	}
	t := Tallies{Optimum: p.elections[0].tally(p.classOf)}
	for _, e := range p.elections[1:] {
		t.Models = append(t.Models, e.tally(p.classOf))
	}
	return t, nil
}
