package main

// What svd and pca do to the columns first.

import (
	"errors"

	"github.com/truedigits/truedigits/verify"
)

// The choices of --prepare.
const (
	prepareNone        = "none"
	prepareCenter      = "center"
	prepareStandardize = "standardize"
	prepareScale       = "scale"
)

type preparationFlags struct {
	how         string
	standardize bool
	ddof        string
	unscaled    []int
}

func newPreparationFlags(f *flagSet, usual string) *preparationFlags {
	p, flags := &preparationFlags{how: usual}, f.group(groupInput)
	flags.Var(valueOf(&p.how, oneOf(prepareNone, prepareCenter, prepareStandardize, prepareScale)), "prepare",
		"`HOW` the columns are prepared: none, center, standardize, or scale without centring")
	flags.Var(valueOf(&p.ddof, oneOf("0", "1")), "ddof",
		"take standard deviations over n − `D`: 0 as in scikit-learn (default), 1 as in R and MATLAB")
	flags.Var(listOf(&p.unscaled, positiveCount), "unscaled",
		"do not scale these `COLUMNS`: numbers from 1 among those that are used, between commas")
	return p
}

// settle lets the later of --prepare and --standardize win, since a verdict's flags are added
// after the user's.
func (p *preparationFlags) settle(c *call) (*verify.Preparation, error) {
	how := p.how
	if p.standardize && c.flags.follows("standardize", "prepare") {
		how = prepareStandardize
	}
	preparation := &verify.Preparation{
		Center:      how == prepareCenter || how == prepareStandardize,
		Standardize: how == prepareStandardize || how == prepareScale,
	}
	if p.ddof == "1" {
		preparation.Ddof = 1
	}
	for _, column := range p.unscaled {
		preparation.Unscaled = append(preparation.Unscaled, column-1)
	}
	if !preparation.Standardize && !c.flags.given("prepare") && (c.flags.given("ddof") || c.flags.given("unscaled")) {
		return nil, errors.New("--ddof and --unscaled say how the columns are scaled, and need --prepare standardize")
	}
	return preparation, nil
}
