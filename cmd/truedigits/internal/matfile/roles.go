package matfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The flags that choose columns.

// claim gives a role to the columns that a flag names, and returns each of them once.
func (r *reader) claim(c *columns, flag string, role role, names ...string) (claimed []int, err error) {
	for _, name := range names {
		j, err := r.findColumn(c, flag, name)
		if err != nil {
			return nil, err
		}
		switch other := c.claims[j]; {
		case other == flag:
			continue
		case other != "":
			return nil, fmt.Errorf("%s and %s both name %s; leave out one of them", flag, other, c.label(j))
		case role == ignored && c.roles[j] == ignored && c.names != nil && c.names[j] == "":
			r.warn("--drop %s names a column that is left out anyway: numbers count every column of the file, "+
				"the index too",
				name)
		}
		c.roles[j] = role
		c.claims[j] = flag
		claimed = append(claimed, j)
	}
	return claimed, nil
}

// assignRoles applies the flags that choose columns. The format's reader may have found
// the targets or the weights elsewhere in the file.
func (r *reader) assignRoles(g *grid) error {
	c := &g.columns
	c.assigned = true
	c.claims = map[int]string{}
	wantsTarget := r.TargetKind != NoTarget && g.targetVectors == nil
	steps := []func(*columns) error{r.dropColumns}
	if r.Weights != "" && g.weightVector == nil {
		steps = append(steps, r.claimWeights)
	}
	if wantsTarget && r.Target != "" {
		steps = append(steps, r.claimTargets)
	}
	for _, step := range append(steps, r.claimFactors, r.orderFeatures) {
		if err := step(c); err != nil {
			return err
		}
	}
	if r.TargetKind == LabelTarget && wantsTarget {
		c.defaultTarget() // before its words have it left out
	}
	r.leaveOutText(c)
	if wantsTarget {
		c.defaultTarget()
		r.note("target %s", c.labels(c.targets))
	}
	switch {
	case len(c.features) > 0 && (!wantsTarget || c.targets != nil):
		return nil
	case len(c.features) > 0:
		return errors.New("no column is left for the target; name one with --target")
	case len(r.Drop) > 0:
		return errors.New("no column is left for the matrix; --drop fewer of them")
	case len(r.Keep) > 0 || r.NumericOnly || r.Weights != "":
		return errors.New("no column is left for the matrix; it needs one of numbers beside any target and weights")
	case wantsTarget:
		return errors.New("there is only one column, and this audit needs features and a target; put them side by side")
	}
	return errors.New("there is no column but the index; use --index-column no to read it")
}

func (r *reader) dropColumns(c *columns) error {
	dropped, err := r.claim(c, "--drop", ignored, c.split(r.Drop...)...)
	if dropped != nil {
		r.note("dropped %s", c.labels(dropped))
	}
	return err
}

func (r *reader) claimWeights(c *columns) error {
	claimed, err := r.claim(c, "--weights", weight, r.Weights)
	if err == nil {
		r.note("weights %s", c.labels(claimed))
	}
	return err
}

func (r *reader) claimTargets(c *columns) (err error) {
	c.targets, err = r.claim(c, "--target", target, c.split(r.Target)...)
	if len(c.targets) > 1 && !r.ManyTargets {
		return r.oneTargetOnly()
	}
	return err
}

func (r *reader) oneTargetOnly() error {
	return fmt.Errorf("--target %s names several targets, but this audit takes one; run it for each", quote(r.Target))
}

// claimFactors applies --factor COL and --factor COL=LEVEL.
func (r *reader) claimFactors(c *columns) error {
	c.baselines = map[int]string{}
	for _, name := range c.split(r.Factors...) {
		baseline := ""
		if c.named(name, strings.EqualFold) == nil {
			name, baseline, _ = strings.Cut(name, "=")
		}
		claimed, err := r.claim(c, "--factor", factor, name)
		if err != nil {
			return err
		}
		for _, j := range claimed {
			c.baselines[j] = baseline
		}
	}
	return nil
}

// orderFeatures lists the columns of the matrix: those of the file in its order, or
// those of --keep in its order and then any other factors.
func (r *reader) orderFeatures(c *columns) error {
	if len(r.Keep) == 0 {
		c.features = c.with(feature, factor)
		return nil
	}
	kept := map[int]bool{}
	for _, name := range c.split(r.Keep...) {
		j, err := r.findColumn(c, "--keep", name)
		if err != nil {
			return err
		}
		if c.claims[j] == "--drop" {
			return fmt.Errorf("--keep and --drop both name %s; leave out one of them", c.label(j))
		}
		if c.roles[j] == ignored { // an index
			c.roles[j] = feature
		}
		if !kept[j] && (c.roles[j] == feature || c.roles[j] == factor) {
			c.features = append(c.features, j)
		}
		kept[j] = true
	}
	for _, j := range c.with(feature, factor) {
		switch {
		case kept[j]:
		case c.roles[j] == factor:
			c.features = append(c.features, j)
		default:
			c.roles[j] = ignored
		}
	}
	r.note("kept %s", c.labels(c.features))
	return nil
}

// defaultTarget makes the last feature that is no factor the target, unless there is one.
func (c *columns) defaultTarget() {
	for k, j := range slices.Backward(c.features) {
		if c.targets == nil && c.roles[j] == feature {
			c.roles[j] = target
			c.targets = []int{j}
			c.features = slices.Delete(c.features, k, k+1)
			return
		}
	}
}

// textFeatures returns the features that hold text.
func (c *columns) textFeatures() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.text)), func(j int) bool { return c.roles[j] != feature })
}

// leaveOutText applies --numeric-only. A test file loses the columns that the training file lost.
func (r *reader) leaveOutText(c *columns) {
	if !r.NumericOnly {
		return
	}
	text := c.textFeatures()
	if r.training != nil {
		text = r.training.leftOut
	}
	for _, j := range text {
		if j < len(c.roles) && c.roles[j] == feature {
			r.leaveOut(c, j)
		}
	}
}

func (r *reader) leaveOut(c *columns, j int) {
	c.roles[j] = ignored
	c.features = slices.DeleteFunc(c.features, func(k int) bool { return k == j })
	r.coding.leftOut = append(r.coding.leftOut, j)
}

// textRemedy says what to do about all features that hold text, of which j is one.
func (c *columns) textRemedy(j int) string {
	all := c.textFeatures()
	others := slices.DeleteFunc(slices.Clone(all), func(k int) bool { return k == j })
	if len(others) == 0 {
		return fmt.Sprintf("the column holds text: leave it out with --drop %s, or code it with --factor %[1]s",
			c.arguments(j))
	}
	return fmt.Sprintf("the column holds text, like %s: leave them out with --numeric-only or --drop %s, "+
		"or code them with --factor", c.labels(others), c.arguments(all[:min(len(all), mostReported)]...))
}

// checkText refuses columns of text where numbers are needed, in a format that states its columns' types.
func (r *reader) checkText(c *columns) error {
	for _, j := range slices.Sorted(maps.Keys(c.text)) {
		cause := c.label(j) + ": " + cmp.Or(c.text[j], "it is not numeric")
		switch role := c.roles[j]; {
		case role == feature:
			return fmt.Errorf("%s; %s", cause, c.textRemedy(j))
		case role == weight:
			return fmt.Errorf("%s; choose other weights with --weights", cause)
		case role == target && r.TargetKind != LabelTarget:
			return fmt.Errorf("%s; choose another target with --target", cause)
		}
	}
	return nil
}
